"""Work that every test's new app would do again with the same result, done once for all."""

from functools import cache, partial

import pytest
import sqlalchemy as sa
from alembic.script import ScriptDirectory
from flask import Flask
from jinja2 import BytecodeCache
from werkzeug.security import generate_password_hash

import collector
from collector.core.database import db


class SharedBytecode(BytecodeCache):
    def __init__(self):
        self.compiled = {}

    def load_bytecode(self, bucket):
        bucket.code = self.compiled.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self.compiled[bucket.key, bucket.checksum] = bucket.code


@pytest.fixture(scope="session", autouse=True)
def shared_pages_and_cheap_passwords():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Flask, "jinja_options", {"bytecode_cache": SharedBytecode()})
        cheaply = partial(generate_password_hash, method="scrypt:256:8:1")
        patch.setattr("collector.accounts.generate_password_hash", cheaply)
        yield


@cache
def _schema(url):
    """The models' tables as SQL, marked as migrated. A test holds the migrations to the models."""
    statements = []
    engine = sa.create_mock_engine(url, lambda ddl, *_: statements.append(str(ddl.compile(engine))))
    db.metadata.create_all(engine, checkfirst=False)
    head = ScriptDirectory(f"{collector.__path__[0]}/migrations").get_current_head()
    return [
        *statements,
        "CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)",
        f"INSERT INTO alembic_version VALUES ('{head}')",
    ]


def create_tables(url):
    engine = sa.create_engine(url, poolclass=sa.NullPool)
    script = ";".join(_schema(f"{engine.url.drivername}://"))
    with engine.begin() as connection:
        if engine.name == "sqlite":
            connection.connection.executescript(f"BEGIN; {script}")
        else:
            connection.exec_driver_sql(script)
