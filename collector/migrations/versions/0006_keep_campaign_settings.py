"""Keep the settings that a campaign was made with, and give none the id of a deleted one."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("campaign", sa.Column("settings", sa.JSON(none_as_null=True), nullable=True))
    if op.get_bind().dialect.name == "sqlite":  # PostgreSQL never reuses an id
        options = {"sqlite_autoincrement": True}
        with op.batch_alter_table("campaign", recreate="always", table_kwargs=options):
            pass
