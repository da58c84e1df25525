"""Alembic's entry point. After changing a model: `flask --app collector.app db migrate`."""

from contextlib import nullcontext
from typing import Literal

from alembic import context

from collector.core.damage.cells import Checked
from collector.core.database import db


def render_plain_type(_: str, item: object, __: object) -> str | Literal[False]:
    return f"sa.{item.plain!r}" if isinstance(item, Checked) else False


given = context.config.attributes.get("connection")
with nullcontext(given) if given else db.engine.begin() as connection:
    context.configure(
        connection=connection,
        target_metadata=db.metadata,
        render_as_batch=True,
        render_item=render_plain_type,
    )
    context.run_migrations()
