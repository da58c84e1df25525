"""Writes results as one self-contained page, and each as CSV and LaTeX."""

import base64
from importlib import resources
from pathlib import Path

import jinja2
import pandas as pd

from trainer.common import storage
from trainer.data.cells import spreadsheet_safe
from trainer.reproduce.charts import draw
from trainer.reproduce.results import Cell, Result

SIGNIFICANT = 0.01  # the dissertation's level
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " "}
    | {character: f"{{{character}}}" for character in "[*"}  # the \\ before a row would take them
)


def write_report(results: list[Result], out: Path, order: list[str]) -> None:
    """Add `results` to those already in `out`. The page shows them all, in `order`."""
    for result in results:
        files = {
            "json": result.model_dump_json(indent=1).encode(),
            "csv": _csv(result).encode(),
            "tex": _latex(result).encode(),
        }
        if result.form != "table":
            files["pdf"] = draw(result, "pdf")
        for suffix, content in files.items():
            _write(out / f"{result.name}.{suffix}", content)
    stored = [out / f"{name}.json" for name in order]
    shown = [Result.model_validate_json(path.read_bytes()) for path in stored if path.exists()]
    page = jinja2.Template(
        (resources.files(__package__) / "report.html").read_text("utf-8"), autoescape=True
    )
    helpers = {"grid": _grid, "number": _number, "image": _image, "significant": _significant}
    _write(out / "report.html", page.render(results=shown, heading=heading, **helpers).encode())


def heading(result: Result) -> str:
    kind, _, number = result.name.partition("-")
    return f"{kind.title()} {number}: {result.title}" if number[:1].isdigit() else result.title


def _write(path: Path, content: bytes) -> None:
    with storage.writing_file(path) as draft:
        draft.write_bytes(content)


def _grid(result: Result) -> tuple[list[str], dict[str, dict[str, Cell]]]:
    """The columns, and each row's cells by column. A single row is stood on end."""
    rows: dict[str, dict[str, Cell]] = {}
    upright = len({cell.row for cell in result.cells}) == 1
    for cell in result.cells:
        row, column = (cell.column, cell.row) if upright else (cell.row, cell.column)
        rows.setdefault(row, {})[column] = cell
    return list(dict.fromkeys(column for row in rows.values() for column in row)), rows


def _number(value: float) -> str:
    if value == round(value) and abs(value) > 1:
        return f"{value:,.0f}"
    return f"{value:.{2 if abs(value) >= 1 else 3 if abs(value) >= 0.001 or not value else 5}f}"


def _significant(cell: Cell) -> bool:
    return cell.p_value is not None and cell.p_value < SIGNIFICANT


def _image(result: Result) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(draw(result, "svg")).decode()


def _csv(result: Result) -> str:
    table = pd.DataFrame([cell.model_dump() for cell in result.cells]).dropna(axis=1, how="all")
    safe = table.map(lambda cell: spreadsheet_safe(cell) if isinstance(cell, str) else cell)
    return safe.to_csv(index=False)


def _latex(result: Result) -> str:
    caption = " ".join([f"{result.title}.", *result.notes]).translate(_LATEX)
    if result.form != "table":
        body = [rf"\includegraphics[width=\linewidth]{{{{{result.name}}}.pdf}}"]
        return _float("figure", body, caption)

    def entry(cell: Cell) -> str:
        margin = "" if cell.high is None else rf" \pm {_number(cell.high - cell.value)}"
        own = f"${_number(cell.value)}{margin}{'^{*}' * _significant(cell)}$".replace(",", "{,}")
        return own + ("" if cell.published is None else f" ({_number(cell.published)})")

    columns, rows = _grid(result)
    lines = [
        " & ".join(["", *(column.translate(_LATEX) for column in columns)]) + r" \\ \hline",
        *(
            " & ".join([row.translate(_LATEX), *map(entry, cells.values())]) + r" \\"
            for row, cells in rows.items()
        ),
    ]
    body = [rf"\begin{{tabular}}{{l{'r' * len(columns)}}}", *lines, r"\end{tabular}"]
    key = (
        r" Published figures are in brackets. $\pm$ gives a 95\% interval; * differs from the row"
        rf" above on the same dialogues ($p < {SIGNIFICANT}$)."
    )
    return _float("table", body, caption + key)


def _float(kind: str, body: list[str], caption: str) -> str:
    lines = [
        rf"\begin{{{kind}}}",
        r"\centering",
        *body,
        rf"\caption{{{caption}}}",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"
