"""A `database_url` fixture that runs a test on SQLite and then on PostgreSQL.

Import it into a test module or a conftest. `.ci/postgres COMMAND` provides a server.
"""

import os
import secrets
from contextlib import contextmanager

import pytest
import sqlalchemy as sa

DATABASES = ["sqlite", "postgresql"]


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
def database_url(request):
    with fresh_database(request.param) as url:
        yield url
