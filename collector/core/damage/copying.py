"""Copies every row between SQLite and PostgreSQL. What was damaged still reads as damaged."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from collector.core.damage.cells import LOST_NUMBER, LOST_TEXT, Checked, Unreadable
from collector.core.damage.finding import ROWS_AT_ONCE, Damage
from collector.core.database import Json, db, encoded


def copy_rows(source: sa.Connection, target: sa.Connection) -> list[Damage]:
    """Returns the rows that PostgreSQL refused. SQLite takes whatever PostgreSQL held."""
    refused: list[Damage] = []
    for table in db.metadata.sorted_tables:
        # A campaign comes after the one that it names as its validation.
        last = [key.parent.is_not(None) for key in table.foreign_keys if key.references(table)]
        rows = table.select().order_by(*last, *table.primary_key)
        rows = rows.execution_options(yield_per=ROWS_AT_ONCE)
        for batch in source.execute(rows).mappings().partitions():
            storable = [_storable(table, dict(row)) for row in batch]
            if target.dialect.name == "sqlite":
                target.execute(table.insert(), storable)
            else:
                refused += _insert_what_fits(table, storable, target)
        if target.dialect.name == "postgresql" and table.autoincrement_column is not None:
            counter = sa.func.pg_get_serial_sequence(table.name, "id")
            highest = source.scalar(sa.select(sa.func.max(table.c.id)))
            target.execute(sa.select(sa.func.setval(counter, highest)))
    return refused


def _insert_what_fits(table: sa.Table, rows: list[Json], target: sa.Connection) -> Iterator[Damage]:
    try:
        with target.begin_nested():
            target.execute(table.insert(), rows)
    except sa.exc.StatementError as error:
        if isinstance(error, sa.exc.OperationalError):  # the server's fault, and not the row's
            raise
        if len(rows) > 1:
            yield from _insert_what_fits(table, rows[: len(rows) // 2], target)
            yield from _insert_what_fits(table, rows[len(rows) // 2 :], target)
        else:
            (key,) = table.primary_key
            needy = isinstance(error, sa.exc.IntegrityError)
            cause = "it needs a row that is missing" if needy else "a value does not fit its column"
            yield Damage(table.name, rows[0][key.name], cause)


def _storable(table: sa.Table, row: Json) -> Json:
    if Unreadable not in map(type, row.values()):
        return row
    return {
        name: _stand_in(table.c[name].type, value.stored) if type(value) is Unreadable else value
        for name, value in row.items()
    }


def _stand_in(kind: Any, stored: Any) -> Any:
    """As much of a damaged value as its column can hold. A yes-or-no column has no room for one."""
    assert isinstance(kind, Checked)
    text = stored.decode(errors="backslashreplace") if isinstance(stored, bytes) else stored
    match kind.plain:
        case sa.JSON():
            with suppress(ValueError, TypeError):
                text = json.loads(stored)
            return encoded(text)  # what is not JSON becomes a JSON string
        case sa.String(length=int(length)):
            return str(text)[:length]
        case sa.String():
            return LOST_TEXT + str(text).removeprefix(LOST_TEXT).replace("\0", "\\x00")
    return LOST_NUMBER
