"""Keep a receipt for each form that was carried out, and a row for each browser that logged in."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "receipt",
        sa.Column("request", sa.Text(), primary_key=True),
        sa.Column("form", sa.Text(), nullable=False, index=True),
        sa.Column("at", sa.Double(), nullable=False, index=True),
        sa.Column("answer", sa.Text(), nullable=True),
    )
    op.create_table(
        "login",
        sa.Column("token_hash", sa.Text(), primary_key=True),
        sa.Column(
            "account_id",
            sa.Integer(),
            sa.ForeignKey("account.id", ondelete="CASCADE"),
            nullable=False,
        ),
    )
