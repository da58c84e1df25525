"""The one reader of users' tables: CSV, TSV, Excel, Parquet and JSON lines, all as text."""

import csv
import datetime
import io
import itertools
import math
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from trainer import limits
from trainer.common.documents import check_zip, name_key, read_objects, read_text
from trainer.data.cells import FORMULA_ERRORS
from trainer.errors import InputError, reading

SEPARATORS = ",;\t|"
LIST_SEPARATOR = "|"  # between the entries of a JSON or Parquet list
TOP_ROWS = 50  # in which the header and the separator are looked for

# What pasting and exporting leave in text, unseen: colour codes, control characters, odd spaces.
_UNSEEN = "\x1b\\[[0-9;]*m|[\\x00-\\x08\\x0e-\\x1f\\x7f\u200b\u2060\ufeff]"
_WIDE_SPACE = "[\xa0\u2007\u2009\u202f\u3000]"
_WIDE_DIGITS = str.maketrans("０１２３４５６７８９", "0123456789")

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Table:
    path: Path
    cells: pd.DataFrame  # trimmed text, "" where empty; the index is the row's number in the file
    separator: str = ""  # "" where the format has none
    rows_above: int = 0  # titles and notes that were passed over on the way to the header

    def find(self, *names: str) -> str | None:
        """The column that has the first of `names`, whatever its case, spaces and punctuation."""
        keys = {name_key(column): column for column in self.cells.columns}
        found = (name if name in self.cells else keys.get(name_key(name)) for name in names)
        return next(filter(None, found), None)

    def require(self, *names: str, advice: str = "") -> str:
        if column := self.find(*names):
            return column
        header = ", ".join(map(repr, self.cells.columns[:12]))
        cause = f"no column is named {names[0]!r}; the header has {header}"
        raise InputError(f"{self.path}: {'; '.join(filter(None, [cause, advice]))}")

    def ids(self, column: str) -> "pd.Series[str]":
        """A column's text, less the ".0" that some programs write after every whole number."""
        cells = self.cells[column]
        if cells.str.contains("[０-９]").any():
            cells = cells.str.translate(_WIDE_DIGITS)
        spoilt = cells.str.fullmatch(r"(-?\d+\.0)?").all()
        return cells.str.removesuffix(".0") if spoilt else cells

    def exact_ids(self, column: str) -> "pd.Series[str]":
        """`ids`, unless a spreadsheet has rounded long ones, which makes several into one."""
        ids = self.ids(column)
        if (rounded := ids.str.fullmatch(r"\d([.,]\d+)?E\+\d\d")).any():
            raise self.error(
                rounded.idxmax(),
                f"a spreadsheet has rounded the {column} to {ids[rounded].iloc[0]}; "
                "export the column as text",
            )
        return ids

    @cached_property
    def has_decimal_commas(self) -> bool:
        """Whether a column has numbers such as 12,5, which casts doubt on another's 1.250."""
        top = self.cells.head(1000)
        numbers = (top[name].str.fullmatch(r"\D{0,2}\d+,\d\d?(?: ?[^\d,]{1,8})?") for name in top)
        return any(found.mean() >= 0.25 for found in numbers)

    def error(self, row: object, cause: str) -> InputError:
        return InputError(f"{self.path}, row {row}: {cause}")


def read_table(path: Path | str, expected: Iterable[str] = ()) -> Table:
    """Read the format that `path`'s ending names, or else separated text.

    Column names in `expected` help to find the header, the separator and a workbook's sheet.
    """
    path, keys = Path(path), set(map(name_key, expected))
    with reading(path):
        match path.suffix.lower():
            case ".xlsx" | ".xlsm":
                table = _read_workbook(path, keys)
            case ".xls" | ".ods" | ".numbers" | ".zip" | ".gz":
                raise ValueError("this format is not read; save the table as .xlsx or .csv")
            case ".parquet" | ".pq":
                table = _read_parquet(path)
            case ".jsonl" | ".ndjson" | ".json":
                table = _read_json(path)
            case _:
                table = _read_separated(path, keys)
        if table.cells.empty:
            raise ValueError("the table has no rows")
    return table


def read_columns(path: Path | str, names: Sequence[str]) -> pd.DataFrame:
    """Exactly the columns `names`, so spelt, of a table in which none of their cells is empty."""
    table = read_table(path, names)
    cells = pd.DataFrame({name: table.exact_ids(table.require(name)) for name in names})
    for name in names:
        if (empty := cells[name] == "").any():
            raise table.error(empty.idxmax(), f"the {name} is empty")
        if (failed := cells[name].str.fullmatch(FORMULA_ERRORS)).any():
            raise table.error(failed.idxmax(), f"the {name} is a spreadsheet's error value")
    return cells


def _read_separated(path: Path, keys: Collection[str]) -> Table:
    text = read_text(path)
    if "\0" in text:
        raise ValueError("holds NUL characters, so it is not UTF-8 text; save it as UTF-8")
    lines = list(itertools.islice(io.StringIO(text[:1_000_000]), 4 * TOP_ROWS))
    try:
        tops = {
            mark: list(csv.reader(lines, delimiter=mark, skipinitialspace=True))[:TOP_ROWS]
            for mark in SEPARATORS
        }
    except csv.Error as error:
        raise ValueError(f"{error}; is a quotation mark left open?") from error
    separator = max(tops, key=lambda mark: _separator_fit(tops[mark], keys))
    top = tops[separator]
    header = _header_row(top, keys)
    _check_width(width := max(map(len, top)))
    last_named = max(place for place, name in enumerate(top[header]) if name.strip())
    too_wide = f"more cells than the header has names; put quotes around text with {separator!r}"
    try:
        # Row 0 sets the width, which pandas would otherwise take from a short title.
        cells = pd.read_csv(
            io.BytesIO((separator * (width - 1) + '""\n' + text).encode()),
            sep=separator,
            header=None,
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        if found := re.search(r"fields in line (\d+)", str(error)):
            raise InputError(f"{path}, row {int(found[1]) - 1}: {too_wide}") from error
        raise ValueError(f"{error}; is a quotation mark left open?") from error
    table = Table(path, cells, separator)
    overflow = (_trimmed(cells.loc[header + 2 :].iloc[:, last_named + 1 :]) != "").any(axis=1)
    if overflow.any():
        raise table.error(overflow.idxmax(), too_wide)
    return _below_header(table, top, header)


def _read_workbook(path: Path, keys: Collection[str]) -> Table:
    import openpyxl  # slow to load, and most tables are not workbooks

    try:
        check_zip(path, limits.WORKBOOK_BYTES)
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # about styles
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            tops = {sheet: _sheet_rows(sheet, TOP_ROWS) for sheet in book.worksheets}
            sheet = max(tops, key=lambda sheet: _header_fit(tops[sheet], keys))
            rows = _sheet_rows(sheet, None)
    except (zipfile.BadZipFile, KeyError, SyntaxError, RuntimeError) as error:
        raise ValueError("not an Excel workbook, or a damaged or locked one") from error
    cells = pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype=str)
    return _below_header(Table(path, cells), tops[sheet], _header_row(tops[sheet], keys))


def _sheet_rows(sheet: Any, limit: int | None) -> list[list[str]]:
    sheet.reset_dimensions()  # some programs record a wrong size
    rows, width, span = [], 0, 0
    for row in itertools.islice(sheet.iter_rows(), limit):
        texts = [_shown(cell) for cell in row]
        while texts and not texts[-1]:
            texts.pop()
        rows.append(texts)
        _check_width(width := max(width, len(texts)))
        span += len(row)  # formatted cells cost time, even if they are empty
        if max(span, width * len(rows)) > limits.WORKBOOK_CELLS:
            raise ValueError(f"over {limits.WORKBOOK_CELLS:,} cells; save it as .csv")
        if len(rows) > limits.WORKBOOK_ROWS:
            raise ValueError(f"over {limits.WORKBOOK_ROWS:,} rows; save it as .csv")
    return [row + [""] * (width - len(row)) for row in rows]


def _shown(cell: Any) -> str:
    """A spreadsheet keeps the id 007 as the number 7 in the format "000"."""
    text = _text(cell.value)
    if text.isdecimal() and set(cell.number_format) == {"0"}:
        return text.zfill(len(cell.number_format))
    return text


def _read_parquet(path: Path) -> Table:
    with path.open("rb") as file:
        _check_parquet(pq.read_metadata(file))
        stored = pq.read_table(file)
    names = [name for name in stored.column_names if not name.startswith("__index_level_")]
    cells = pd.DataFrame({name: _column_text(stored[name]) for name in names})
    return _named(Table(path, cells.set_axis(range(1, len(cells) + 1))), names)


def _check_parquet(about: Any) -> None:
    _check_width(about.num_columns)
    groups = map(about.row_group, range(about.num_row_groups))
    if sum(group.total_byte_size for group in groups) > limits.PARQUET_BYTES:
        raise ValueError(f"over {limits.PARQUET_BYTES:,} bytes uncompressed")
    if about.num_rows * about.num_columns > limits.PARQUET_CELLS:
        raise ValueError(f"over {limits.PARQUET_CELLS:,} cells")


def _column_text(column: Any) -> "pd.Series[str]":
    if pa.types.is_floating(column.type):
        return column.cast(pa.string()).to_pandas().replace("nan", "")
    if pa.types.is_integer(column.type) or column.type in (pa.string(), pa.large_string()):
        return column.cast(pa.string()).to_pandas()
    return pd.Series([_text(value) for value in column.to_pylist()], dtype=str)


def _read_json(path: Path) -> Table:
    records = [record for _, record in read_objects(path, parse_int=str, parse_float=str)]
    keys = dict.fromkeys(itertools.chain.from_iterable(records))
    _check_width(len(keys))
    # A key that some lines spell in another way is the same column, unless one line has both.
    spelt: dict[str, str] = {}
    usual = {key: spelt.setdefault(name_key(key), key) for key in keys}
    if len(spelt) < len(keys):
        merged = [{usual[key]: value for key, value in record.items()} for record in records]
        if sum(map(len, merged)) == sum(map(len, records)):
            records, keys = merged, dict.fromkeys(spelt.values())
    columns = {name: [_text(record.get(name)) for record in records] for name in keys}
    cells = pd.DataFrame(columns, index=range(1, len(records) + 1), dtype=str)
    return _named(Table(path, cells), list(keys))


def _text(value: object) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return "" if math.isnan(value) else f"{value:.15g}"
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")
        case list():
            return LIST_SEPARATOR.join(map(_text, value))
        case dict() if all(isinstance(on, bool | None) for on in value.values()):
            return _text([option for option, on in value.items() if on])  # {"garage": true, ...}
    return str(value)


def _filled(row: Sequence[str]) -> int:
    """How many columns a row spans. A header may leave its first cell, over an index, empty."""
    count = sum(bool(cell.strip()) for cell in row)
    return count + (count > 1 and not row[0].strip())


def _known(row: Sequence[str], keys: Collection[str]) -> int:
    return len({name_key(cell) for cell in row}.intersection(keys))


def _header_row(top: Rows, keys: Collection[str]) -> int:
    """The header is no lower than the first row that is as full as the table's usual rows."""
    filled = [_filled(row) for row in top]
    counts = sorted(filter(None, filled))
    if not counts:
        raise ValueError("the table is empty")
    usual = counts[len(counts) * 3 // 4]
    first_full = next(place for place, count in enumerate(filled) if count >= usual)
    return max(
        range(first_full + 1),
        key=lambda place: (filled[place] > 1, _known(top[place], keys), filled[place]),
    )


def _header_fit(top: Rows, keys: Collection[str]) -> tuple[int, bool]:
    """How well a header fits: by the expected names in it, then by having several columns."""
    header = top[_header_row(top, keys)] if any(map(_filled, top)) else []
    return _known(header, keys), _filled(header) > 1


def _separator_fit(top: Rows, keys: Collection[str]) -> tuple[int, bool, int, int]:
    """How well a separator fits: by its header, then by the rows that are as wide as that."""
    width = len(top[_header_row(top, keys)]) if any(map(_filled, top)) else 0
    return *_header_fit(top, keys), sum(len(row) == width for row in top), width


def _below_header(table: Table, top: Rows, header: int) -> Table:
    below = table.cells.loc[header + 2 :]
    if len(top) > header + 1 and _is_rule(top[header + 1]):
        below = below.iloc[1:]
    rows_above = sum(_filled(row) > 0 for row in top[:header])
    return _named(replace(table, cells=below, rows_above=rows_above), top[header])


def _is_rule(row: Sequence[str]) -> bool:
    """Dashes under each name: a ruled line, or a row of units where there are none."""
    return _filled(row) > 1 and all(re.fullmatch(r"[-–—=:+\s]*", cell) for cell in row)


def _named(table: Table, header: Sequence[str]) -> Table:
    """Name the columns, and drop empty rows, repeated headers and empty nameless columns."""
    cells = _trimmed(table.cells)
    names = [" ".join(unicodedata.normalize("NFC", name).split()) for name in header]
    names += [""] * (cells.shape[1] - len(names))
    filled = cells != ""
    kept = [place for place, used in enumerate(filled.any()) if used or names[place]]
    repeats_header = (cells == names).all(axis=1) & (len(kept) > 1)
    cells = cells[filled.any(axis=1) & ~repeats_header].iloc[:, kept]
    cells.columns = pd.Index([names[place] or f"column {place + 1}" for place in kept])
    if (twice := cells.columns.duplicated()).any():
        raise ValueError(f"two columns are named {cells.columns[twice][0]!r}")
    return replace(table, cells=cells)


def _trimmed(cells: pd.DataFrame) -> pd.DataFrame:
    texts = cells.fillna("").astype(str)
    return pd.DataFrame({name: _as_seen(texts[name]) for name in texts}, index=cells.index)


def _as_seen(texts: "pd.Series[str]") -> "pd.Series[str]":
    if texts.str.contains("[^ -~]").any():
        texts = texts.str.replace(_UNSEEN, "", regex=True).str.replace(_WIDE_SPACE, " ", regex=True)
        texts = texts.str.normalize("NFC")
    return texts.str.strip()


def _check_width(width: int) -> None:
    if width > limits.COLUMNS:
        raise ValueError(f"more than {limits.COLUMNS:,} columns")
