"""Give no dataset, run, chat, job or sentence a deleted one's id, which a page may still name."""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":  # PostgreSQL never does
        for table in ("dataset", "run", "conversation", "job", "sentence"):
            options = {"sqlite_autoincrement": True}
            with op.batch_alter_table(table, recreate="always", table_kwargs=options):
                pass
