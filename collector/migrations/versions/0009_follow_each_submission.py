"""Keep what a platform has said of each payment: its posting, approval, return and last failure."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

# Each new column that must have a value, and its first value in SQL.
FILLED = {
    "approved": (
        sa.Boolean,
        "EXISTS (SELECT 1 FROM ledger_entry WHERE payment_id = payment.id AND note = 'Pay')",
    ),
    "return_requested": (sa.Boolean, "false"),
    "admitted_at": (
        sa.Double,
        "coalesce((SELECT arrived_at FROM submission WHERE id = payment.submission_id), 0)",
    ),
}


def upgrade() -> None:
    op.add_column("payment", sa.Column("posting_id", sa.Text()))
    op.add_column("payment", sa.Column("failure", sa.Text()))
    for name, (kind, first_value) in FILLED.items():
        op.add_column("payment", sa.Column(name, kind))
        op.execute(f"UPDATE payment SET {name} = {first_value}")
    with op.batch_alter_table("payment") as batch:
        for name in FILLED:
            batch.alter_column(name, nullable=False)
