"""Mark an erased sentence's ballot as such, so that an empty task counts as damage."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.execute(
        """UPDATE task SET content = '{"erased": true}' """
        "WHERE author_id IN (SELECT id FROM worker WHERE erased_at IS NOT NULL)"
    )
