"""Finds the damaged rows, and names them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import sqlalchemy as sa
from flask import g
from werkzeug.exceptions import HTTPException

from collector.core.damage.cells import Checked, Unreadable, UnreadableError, columns_met
from collector.core.database import Record, db
from trainer.common.wording import counted
from trainer.errors import InputError

ROWS_AT_ONCE, MOST_NAMED = 2000, 20


class Damage(NamedTuple):
    table: str
    key: int | str
    cause: str

    def __str__(self) -> str:
        return f"{self.table} {self.key} ({self.cause})"


class Damaged(InputError):
    """Names damaged rows, after saying what came of them."""

    def __init__(self, outcome: str, found: Iterable[Damage]) -> None:
        super().__init__(f"{outcome} {in_words(found)}")


def in_words(found: Iterable[Damage]) -> str:
    if not (named := list(map(str, dict.fromkeys(found)))):
        return ""
    rest = f", and {counted(len(named) - MOST_NAMED, 'other')}" * (len(named) > MOST_NAMED)
    return f"Damaged in the database, by table and id: {', '.join(named[:MOST_NAMED])}{rest}."


def damage_met() -> list[Damage]:
    """The damaged rows of every column in which this request, command or chore has met one."""
    found: dict[str, list[Damage]] = g.setdefault("damage", {})
    for name in sorted(columns_met() - found.keys()):
        table, column = name.split(".")
        found[name] = list(_unreadable(db.metadata.tables[table], [column]))
    return [damage for rows in found.values() for damage in rows]


def is_unexplained(error: Exception) -> bool:
    return not isinstance(error, InputError | HTTPException | sa.exc.DBAPIError)


def blame(error: Exception) -> Damaged:
    """Put an unexpected error down to the damage that was met. Without any, raise it again."""
    db.session.rollback()
    # A broken link reads as any other number, so it is looked for only once something has failed.
    g.setdefault("damage", {})["links"] = list(_all_broken_links())
    if found := damage_met():
        damaged = Damaged("This cannot be done until a damaged row is repaired.", found)
        damaged.__cause__ = error
        return damaged
    raise error


def check_rows(model: type[Record], *conditions: sa.ColumnElement[bool]) -> None:
    """Fail on rows that a query would pass over unread: an unknown state, or a broken link."""
    table = db.metadata.tables[model.__tablename__]
    suspects = _broken_links(table) | {
        f"its {column.name} has an unknown value": column.not_in(column.type.plain.enums)
        for column in table.columns
        if isinstance(column.type, Checked) and isinstance(column.type.plain, sa.Enum)
    }
    cause = sa.case(*((condition, words) for words, condition in suspects.items()))
    rows = db.session.execute(sa.select(model.id, cause).where(cause.is_not(None), *conditions))
    if found := [Damage(table.name, *row) for row in rows]:
        g.setdefault("damage", {}).setdefault(table.name, []).extend(found)
        raise UnreadableError(table.name)


def all_damage() -> list[Damage]:
    """Reads the whole database."""
    tables = db.metadata.sorted_tables
    unreadable = [damage for table in tables for damage in _unreadable(table, table.c.keys())]
    return [*unreadable, *_all_broken_links()]


def _all_broken_links() -> Iterator[Damage]:
    for table in db.metadata.sorted_tables:
        for cause, condition in _broken_links(table).items():
            keys = db.session.connection().scalars(sa.select(*table.primary_key).where(condition))
            yield from (Damage(table.name, key, cause) for key in keys)


def _unreadable(table: sa.Table, columns: list[str]) -> Iterator[Damage]:
    (key,) = table.primary_key
    query = sa.select(key.label("key"), *(table.c[name] for name in columns)).order_by(key)
    for row in db.session.execute(query.execution_options(yield_per=ROWS_AT_ONCE)):
        if Unreadable in map(type, row):
            yield from (
                Damage(table.name, _key_of(row[0]), f"its {name} {value.cause}")
                for name, value in zip(columns, row[1:], strict=True)
                if type(value) is Unreadable
            )


def _key_of(key: Any) -> int | str:
    return repr(key.stored) if type(key) is Unreadable else key


def _broken_links(table: sa.Table) -> dict[str, sa.ColumnElement[bool]]:
    links: dict[str, sa.ColumnElement[bool]] = {}
    for key in sorted(table.foreign_keys, key=lambda key: key.parent.name):
        target = key.column.table.alias().c[key.column.name]
        missing = key.parent.is_not(None) & ~sa.exists().where(target == key.parent)
        links[f"its {key.parent.name} names no {key.column.table.name}"] = missing
    return links
