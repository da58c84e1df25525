"""Column types that check each value as it is read. SQLite stores anything in any column."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, NoReturn

import sqlalchemy as sa
from flask import g
from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import from_json
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from collector.core.damage.shapes import SHAPES

# What PostgreSQL holds in place of a damaged number, and before damaged text, which it refuses.
LOST_NUMBER, LOST_TEXT = -999_999_999, "\x1adamaged: "
LARGEST_NUMBER = 2**63

Reader = Callable[[Any], Any]

_NAMES: dict[str, dict[str, str]] = defaultdict(dict)  # by column


class UnreadableError(Exception):
    """Something needs a damaged row."""


class Unreadable:
    """Stands for a damaged value. Using it in any way raises `UnreadableError`."""

    def __init__(self, column: str, stored: object, cause: str) -> None:
        self.column, self.stored, self.cause = column, stored, cause
        columns_met().add(column)

    def _fail(self, *_: object) -> NoReturn:
        raise UnreadableError(f"{self.column} {self.cause}")

    __getattr__ = __getitem__ = __iter__ = __bool__ = __str__ = __eq__ = __hash__ = _fail


def columns_met() -> set[str]:
    """Each "table.column" in which this request, command or chore has read a damaged value."""
    met: set[str] = g.setdefault("damaged_columns", set())
    return met


def text_or_bytes(stored: bytes) -> str | bytes:
    """For SQLite's driver, which would fail a whole query over one value that is not UTF-8."""
    try:
        return stored.decode()
    except UnicodeDecodeError:
        return stored


class _IfJson(FunctionElement[Any]):
    """A JSON column, or NULL where SQLite's JSON functions would fail the whole query."""

    inherit_cache = True
    type = sa.JSON()


@compiles(_IfJson)
def _if_json(element: _IfJson, compiler: SQLCompiler, **options: Any) -> str:
    column = compiler.process(element.clauses, **options)
    on_sqlite = compiler.dialect.name == "sqlite"
    return f"CASE WHEN json_valid({column}) THEN {column} END" if on_sqlite else column


class Checked(sa.TypeDecorator[Any]):
    """The type `plain`, reading an `Unreadable` in place of a value that does not fit it."""

    impl: Any = sa.types.NullType
    cache_ok = True
    coerce_to_is_types = (type(None), bool)

    def __init__(self, plain: sa.types.TypeEngine[Any], column: str) -> None:
        self.impl = self.plain = plain
        self.column, self.hashable = column, plain.hashable

    def coerce_compared_value(self, op: Any, value: Any) -> Any:
        return self.plain.coerce_compared_value(op, value)

    def compare_values(self, x: Any, y: Any) -> bool:
        return x is y if Unreadable in (type(x), type(y)) else bool(x == y)

    def result_processor(self, dialect: sa.Dialect, coltype: Any) -> Reader:
        match self.plain:
            case sa.JSON():
                return _json_reader(self.column, parse=dialect.name == "sqlite")
            case sa.Enum(enum_class=members) if members:
                return _choice_reader(self.column, {each.value: each for each in members})
            case sa.String(length=int()):
                return _choice_reader(self.column, _NAMES[self.column])
            case sa.Boolean():
                return _choice_reader(self.column, {0: False, 1: True})
            case sa.Integer():
                return _number_reader(self.column, (int,), "a whole number")
            case sa.Float():
                return _number_reader(self.column, (float, int), "a number")
        return _text_reader(self.column)


class CheckedJson(Checked):
    cache_ok = True

    class Comparator(sa.TypeDecorator.Comparator[Any]):
        def __getitem__(self, key: Any) -> Any:
            return _IfJson(self.expr)[key]

    comparator_factory = Comparator


def check_columns(table: sa.Table) -> None:
    for column in table.columns:
        plain = column.type.plain if isinstance(column.type, Checked) else column.type
        if isinstance(plain, sa.types.NullType):  # a foreign key to a table that is yet to come
            plain = sa.Integer()
        if "shape" in column.info:
            SHAPES[f"{table.name}.{column.name}"] = column.info["shape"]
        if not (column.primary_key and isinstance(plain, sa.Integer)):  # SQLite checks those
            kind = CheckedJson if isinstance(plain, sa.JSON) else Checked
            column.type = kind(plain, f"{table.name}.{column.name}")


def allow_name(column: str, name: str) -> None:
    """A string column of limited length holds only the names that were allowed for it."""
    _NAMES[column][name] = name


def allow_shape(column: str, shape: object) -> None:
    """Let a JSON column hold documents of this shape too."""
    if column in SHAPES:
        shape = Annotated[SHAPES[column] | shape, Field(union_mode="left_to_right")]
    SHAPES[column] = shape
    _validator.cache_clear()


@cache
def _validator(column: str) -> Reader:
    return TypeAdapter(SHAPES.get(column, dict[str, Any])).validator.validate_python


def _json_reader(column: str, parse: bool) -> Reader:
    def read(stored: Any) -> Any:
        if stored is None:
            return None
        validate = _validator(column)  # each time, since `allow_shape` may have changed it
        try:
            document = from_json(stored, cache_strings="keys") if parse else stored
            validate(document)
        except ValidationError:
            return Unreadable(column, stored, "is JSON of the wrong shape")
        except (ValueError, TypeError):
            return Unreadable(column, stored, "is not valid JSON")
        return document

    return read


def _choice_reader(column: str, choices: dict[Any, Any]) -> Reader:
    def read(stored: Any) -> Any:
        try:
            return None if stored is None else choices[stored]
        except KeyError:
            return Unreadable(column, stored, "has an unknown value")

    return read


def _number_reader(column: str, kinds: tuple[type, ...], called: str) -> Reader:
    def read(stored: Any) -> Any:
        if stored is None or (type(stored) in kinds and LOST_NUMBER < stored < LARGEST_NUMBER):
            return stored
        return Unreadable(column, stored, f"is not {called}")

    return read


def _text_reader(column: str) -> Reader:
    def read(stored: Any) -> Any:
        if stored is None or (type(stored) is str and not stored.startswith(LOST_TEXT)):
            return stored
        return Unreadable(column, stored, "is not UTF-8 text")

    if column not in SHAPES:
        return read
    validate = _validator(column)

    def read_shaped(stored: Any) -> Any:
        try:
            if stored is not None:
                validate(stored)
        except ValidationError:
            return Unreadable(column, stored, "is not valid JSON of the right shape")
        return read(stored)

    return read_shaped
