"""Every test of the app runs on SQLite and on PostgreSQL, which `.ci/postgres COMMAND` provides."""

import os
import secrets
from contextlib import contextmanager

import pytest
import sqlalchemy as sa

DATABASES = ["sqlite", "postgresql"]
# For a long test that would show nothing more on a second database.
on_sqlite, on_postgresql = (
    pytest.mark.parametrize("database_url", [kind], indirect=True) for kind in DATABASES
)


@contextmanager
def fresh_database(kind):
    """None for SQLite in the home folder; for PostgreSQL, the address of a new schema."""
    if kind == "sqlite":
        yield None
        return
    if not (server := os.environ.get("TEST_DATABASE_URL")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("DATABASE_URL is not set")
    url = sa.make_url(server).set(drivername="postgresql+psycopg")
    schema = f"test_{secrets.token_hex(6)}"
    engine = sa.create_engine(url, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE SCHEMA {schema}")
        own = url.update_query_dict({"options": f"-csearch_path={schema}"})
        yield own.render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP SCHEMA {schema} CASCADE")
    engine.dispose()


@pytest.fixture(params=DATABASES)
def database_url(request, monkeypatch):
    with fresh_database(request.param) as url:
        monkeypatch.setenv("DATABASE_URL", url or "")  # for the commands that the test runs
        yield url
