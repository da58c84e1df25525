"""What the text in a table's cells stands for: a number, yes or no, several values, nothing."""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

import pandas as pd

from trainer.common.documents import usual_spellings
from trainer.data.ontology import NO, YES

FORMULA_ERRORS = r"#(N/A|VALUE!|REF!|DIV/0!|NAME\?|NUM!|NULL!)"
# "NA" and "None" are not here: they can be Namibia, and what a bar serves.
PLACEHOLDERS = rf"(?i)n/a|null|nan|-+|–|—|\?+|{FORMULA_ERRORS}"
ANSWERS = {
    **dict.fromkeys(["yes", "y", "true", "t", "1", "1.0", "x", "✓", "✔"], YES),
    **dict.fromkeys(["no", "n", "false", "f", "0", "0.0"], NO),
}
CURRENCIES = {
    "$": "dollars", "usd": "dollars", "€": "euros", "eur": "euros", "£": "pounds", "gbp": "pounds",
    "¥": "yen", "₹": "rupees",
}  # fmt: skip

_NUMBER = re.compile(
    r"(?P<sign>[-+]?)(?P<currency>[$€£¥₹]?) ?(?P<digits>-?[.,]?\d(?:[\d.,' ]*\d)?)"
    r"(?P<exponent>[eE][-+]?\d{1,2})? ?(?P<unit>[$€£¥₹%]|°?[^\W\d_]{1,12}[23]?)?\.?"
)
_DIGITS = {
    ".": re.compile(r"-?(\d*|[1-9]\d{0,2}([,' ]\d{3})+)(\.\d+)?"),
    ",": re.compile(r"-?(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?"),
}


class Numbers(NamedTuple):
    values: "pd.Series[float]"  # NaN where a cell is not a number in `unit`
    unit: str


class AmbiguousNumberError(ValueError):
    def __init__(self, text: str) -> None:
        super().__init__(f"the mark in {text!r} may separate thousands or decimals")
        self.text = text


def read_numbers(
    cells: "pd.Series[str]", separator: str = "", decimal: str | None = None, commas: bool = False
) -> Numbers:
    """Read a column such as "1,234.5", "12,5" or "$8", from a file with this `separator`.

    Without a `decimal` mark, the column's other cells settle what "1,234" means. `commas` says
    that other columns have decimal commas.
    """
    readings: dict[str, dict[str, float]] = {}
    units: dict[str, str] = {}
    for text in cells.unique().tolist():
        plain = re.sub(r"^\((.*)\)$", r"-\1", unicodedata.normalize("NFKC", text))
        if (found := _NUMBER.fullmatch(plain.replace("−", "-"))) and (read := _readings(found)):
            readings[text] = read
            unit = found["currency"] or found["unit"] or ""
            units[text] = CURRENCIES.get(unit.lower(), unit)
    unit = max(counts := Counter(filter(None, units.values())), key=counts.__getitem__, default="")
    same_unit = {"", unit.casefold().removesuffix("s")}
    decimal = decimal or _decimal_mark(readings, separator, commas)
    numbers = {
        text: read.get(decimal, next(iter(read.values())))
        for text, read in readings.items()
        if units[text].casefold().removesuffix("s") in same_unit
    }
    return Numbers(cells.map(numbers).astype(float), unit)


def _readings(found: re.Match[str]) -> dict[str, float]:
    """The number under each decimal mark with which its digits make sense."""
    readings = {}
    for mark, pattern in _DIGITS.items():
        if pattern.fullmatch(found["digits"]):
            digits = re.sub(rf"[^-\d{mark}]", "", found["digits"]).replace(mark, ".")
            number = float(digits + (found["exponent"] or ""))
            readings[mark] = -number if found["sign"] == "-" else number
    return readings


def _decimal_mark(readings: dict[str, dict[str, float]], separator: str, commas: bool) -> str:
    doubtful = [text for text, read in readings.items() if len(set(read.values())) > 1]
    shown = {mark for read in readings.values() if len(read) == 1 for mark in read}
    if len(shown) == 1:
        return shown.pop()
    for text in doubtful:
        # Where decimals take a comma, spreadsheets separate cells by something else.
        if shown or commas or separator == ";" or ("," in text and separator != ","):
            raise AmbiguousNumberError(text)
    return "."


def read_answers(cells: "pd.Series[str]") -> "pd.Series[str]":
    """Yes or no for each cell, and NaN for one that says neither."""
    return cells.str.casefold().map(ANSWERS)


def one_spelling(cells: "pd.Series[str]") -> "pd.Series[str]":
    """Give text that differs only in case, spacing or a full stop its most usual spelling."""
    return cells.map(usual_spellings(cells.tolist())).astype(str)


def spreadsheet_safe(text: str) -> str:
    """`text` for a CSV file, with an apostrophe before what a spreadsheet would run."""
    is_formula = re.match(r"\s*[-+=@]|[\t\r]", text) and not re.fullmatch(r"[-+]?[\d.]+", text)
    return f"'{text}" if is_formula else text
