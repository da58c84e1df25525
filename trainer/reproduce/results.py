"""A remade table or figure, as plain numbers."""

import math
from typing import Literal

import pandas as pd
from pydantic import BaseModel

from trainer.evaluation.statistics import estimate, paired_difference


class Cell(BaseModel):
    row: str  # in a figure, the line
    column: str  # in a figure, the panel
    value: float
    x: float | str | None = None  # in a figure, the place along the panel
    low: float | None = None  # of the 95% interval
    high: float | None = None
    against: str | None = None  # the row that this one is tested against, on the same dialogues
    p_value: float | None = None
    published: float | None = None


class Result(BaseModel):
    name: str
    title: str
    form: Literal["table", "lines", "bars"]
    x_label: str
    notes: list[str]
    setup: str  # the data and settings that it came from
    cells: list[Cell]


def _finite(number: float) -> float | None:
    return None if math.isnan(number) else number


def compare(tables: dict[str, pd.DataFrame], x: float | None = None) -> list[Cell]:
    """A row of cells for each table: its columns' means, each tested against the row above.

    The tables hold the same dialogues in the same order, with a `user` column.
    """
    cells: list[Cell] = []
    for above, (row, table) in zip([None, *tables], tables.items(), strict=False):
        for column in table.columns.drop("user"):
            found = estimate(table[column], table["user"])
            low, high = _finite(found.low), _finite(found.high)
            cells.append(Cell(row=row, column=column, x=x, value=found.mean, low=low, high=high))
            if above:
                test = paired_difference(table[column], tables[above][column], table["user"])
                cells[-1].against, cells[-1].p_value = above, _finite(test.p_value)
    return cells
