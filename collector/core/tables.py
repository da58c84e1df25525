"""Tables for export, and their files."""

import csv
import io
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass

import sqlalchemy as sa

from collector.core.damage.leaving_out import leaving_out_damage
from collector.core.database import Json, db
from collector.core.errors import Refused
from trainer.data.cells import spreadsheet_safe

FORMATS = {"json": "application/json", "jsonl": "application/jsonl", "csv": "text/csv"}
CHARACTERS_AT_ONCE = 65_536


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: Iterable[Json]


def query_rows(query: sa.Executable) -> Iterator[Json]:
    with db.session.execute(query.execution_options(yield_per=2000)) as rows:
        yield from map(dict, rows.mappings())


def render(table: Callable[[], Table], file_format: str) -> Iterator[str]:
    """The table's file, piece by piece. It is written first, as a damaged row may come last."""
    file = tempfile.TemporaryFile("w+", encoding="utf-8", newline="")  # noqa: SIM115

    def write() -> None:
        file.seek(0)
        file.truncate()
        file.writelines(_lines(table(), file_format))

    def read() -> Iterator[str]:
        with file:
            file.seek(0)
            yield from iter(lambda: file.read(CHARACTERS_AT_ONCE), "")

    with ExitStack() as on_failure:
        on_failure.enter_context(file)
        leaving_out_damage(write)
        on_failure.pop_all()
    return read()


def _lines(table: Table, file_format: str) -> Iterator[str]:
    if file_format == "jsonl":
        return (json.dumps(row, ensure_ascii=False) + "\n" for row in table.rows)
    if file_format == "csv":
        return _csv(table)
    raise Refused("This table is written as .csv or .jsonl; end the file's name in one of them.")


def _csv(table: Table) -> Iterator[str]:
    yield "\N{BYTE ORDER MARK}" + _csv_line(table.columns)  # or Excel misreads UTF-8
    for row in table.rows:
        yield _csv_line(_cell(row.get(column)) for column in table.columns)


def _csv_line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, str):
        return spreadsheet_safe(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)
