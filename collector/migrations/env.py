"""Alembic's entry point. After changing a model: `flask --app collector.app db migrate`."""

from contextlib import nullcontext

from alembic import context

from collector.database import db

given = context.config.attributes.get("connection")
with nullcontext(given) if given else db.engine.begin() as connection:
    context.configure(connection=connection, target_metadata=db.metadata, render_as_batch=True)
    context.run_migrations()
