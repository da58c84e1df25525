"""The database: SQLite by default, PostgreSQL by `DATABASE_URL`, with one way to use both.

On both, a read sees whatever is committed at that moment. So a change that depends on what it
reads starts with `lock`, or is one conditional UPDATE. Domain functions leave committing to the
view, command or chore that calls them.
"""

import enum
import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import sqlalchemy as sa
from alembic import command
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from flask import Flask
from flask_migrate import Migrate
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from collector.core import wal
from collector.core.damage.cells import check_columns, text_or_bytes
from trainer.errors import InputError

BUSY_SECONDS = 60  # how long a writer waits for its turn on SQLite
MIGRATION_LOCK = 0xFACE7A1C  # any number; PostgreSQL names its advisory locks by one

Json = dict[str, Any]
B = TypeVar("B", bound="Base")


class Base(DeclarativeBase):
    """Times are seconds since the Unix epoch."""

    metadata = sa.MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "ck": "ck_%(table_name)s_%(constraint_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: sa.Text,
        float: sa.Double,
        Json: sa.JSON(none_as_null=True),
        enum.Enum: sa.Enum(
            enum.Enum,
            native_enum=False,
            length=32,
            values_callable=lambda members: [member.value for member in members],
        ),
    }


sa.event.listen(
    Base, "instrument_class", lambda mapper, _: check_columns(mapper.local_table), propagate=True
)


class Record(Base):
    __abstract__ = True

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)


db = SQLAlchemy(metadata=Base.metadata, session_options={"expire_on_commit": False})


class Encoded(str):
    """What a JSON column stores. It takes a fraction of the memory of the document itself."""


def encoded(document: object) -> Encoded:
    """Encoding many rows beforehand also shortens the transaction that writes them."""
    if isinstance(document, Encoded):
        return document
    return Encoded(json.dumps(document, separators=(",", ":")))


def partial_index(name: str, *columns: str, where: str, unique: bool = False) -> sa.Index:
    condition = sa.text(where)
    return sa.Index(
        name, *columns, unique=unique, sqlite_where=condition, postgresql_where=condition
    )


def lock(record: Record) -> None:
    """Keep other writers from `record` until the next commit, and read it afresh."""
    model = type(record)
    db.session.flush()
    db.session.connection().execute(
        sa.update(model).where(model.id == record.id).values(id=model.id)
    )
    db.session.refresh(record)


def insert_once(model: type[Base], **values: Any) -> bool:
    """Insert a row unless it would repeat a unique key. Says whether it was inserted."""
    dialect = sqlite if db.engine.name == "sqlite" else postgresql
    statement = dialect.insert(model).values(**values).on_conflict_do_nothing()
    return db.session.scalar(statement.returning(sa.literal_column("1"))) is not None


def duplicate(row: B, **changes: object) -> B:
    """A stored copy of `row`, with an id of its own."""
    names = set(sa.inspect(type(row)).columns.keys()) - {"id", "created_at"}
    copy = type(row)(**{name: getattr(row, name) for name in names} | changes)
    db.session.add(copy)
    db.session.flush()
    return copy


def is_damage(error: sa.exc.DBAPIError) -> bool:
    code = getattr(error.orig, "sqlite_errorname", None) or getattr(error.orig, "sqlstate", None)
    return str(code).startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "XX001", "XX002"))


@contextmanager
def reporting_failures() -> Iterator[None]:
    """Report a failure of the database as an `InputError` of one line."""
    try:
        yield
    except sa.exc.DBAPIError as error:
        advice = "; restore it from a backup" * is_damage(error)
        raise InputError(f"{_place()}: {' '.join(str(error.orig).split())}{advice}") from error


def commit_and_remove_traces() -> bool:
    """Commit, and leave nothing of deleted rows in SQLite's files. Says whether that succeeded."""
    db.session.commit()
    if db.engine.name != "sqlite":
        return True
    try:
        return wal.remove_traces(_sqlite_file(), BUSY_SECONDS)
    except sqlite3.OperationalError:  # no room for the new file, or no turn to write it
        return False


def _sqlite_file() -> Path:
    return Path(db.engine.url.database or "")


def _place() -> sa.URL:
    return db.engine.url.set(query={})  # printing hides a password, unless it is given there


def connect(app: Flask, address: str) -> None:
    """Give `app` the database at `address`, brought up to date."""
    try:
        url = sa.make_url(address)
    except sa.exc.ArgumentError as error:
        raise InputError("DATABASE_URL: not a database address") from error
    options: dict[str, Any] = {
        "pool_size": 10,
        "hide_parameters": True,  # errors are logged, and parameters hold tokens and answers
        "json_serializer": encoded,
    }
    if url.get_backend_name() == "sqlite":
        options["connect_args"] = {"timeout": BUSY_SECONDS, "isolation_level": "IMMEDIATE"}
    else:
        url = url.set(drivername="postgresql+psycopg")
        options["pool_pre_ping"] = True
    app.config.update(SQLALCHEMY_DATABASE_URI=url, SQLALCHEMY_ENGINE_OPTIONS=options)
    try:
        db.init_app(app)
    except ModuleNotFoundError as error:
        raise InputError("DATABASE_URL: PostgreSQL needs `facetalk[postgres]`") from error
    migrations = Migrate(app, db, directory=str(Path(__file__).parents[1] / "migrations"))
    with app.app_context():
        if db.engine.name == "sqlite":
            sa.event.listen(db.engine, "connect", _make_durable)
            sa.event.listen(db.engine, "checkin", wal.Checkpoints(_sqlite_file()).when_due)
        with reporting_failures():
            _upgrade(migrations)


def _make_durable(connection: sqlite3.Connection, _: object) -> None:
    connection.text_factory = text_or_bytes
    connection.executescript(
        f"PRAGMA journal_mode=WAL; {wal.PRAGMAS} PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON;"
        "PRAGMA secure_delete=ON;"  # what a worker asks to have erased is overwritten
    )


def _upgrade(migrations: Migrate) -> None:
    """Migrate in one transaction, while any other starting process waits."""
    config = migrations.get_config()
    scripts = ScriptDirectory.from_config(config)
    with db.engine.begin() as connection:
        found = MigrationContext.configure(connection).get_current_revision()
        if found == scripts.get_current_head():
            return
        if found and found not in {script.revision for script in scripts.walk_revisions()}:
            raise InputError(f"{_place()}: written by a newer Facetalk (revision {found})")
        if db.engine.name == "sqlite":
            # Altering a table copies it, which enforced foreign keys would forbid.
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
    db.engine.dispose()
