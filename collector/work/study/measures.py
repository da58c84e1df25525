"""The figures of tables 4.8 and 5.5, for people and simulated users alike.

One person's dialogues resemble each other, so intervals and tests take people as their unit.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from trainer.evaluation.statistics import Estimate, estimate

LABELS = {
    "average_return": "Return",
    "average_turns": "Turns",
    "success_rate": "Success",
    "listed_rate": "Target listed",
    "average_rank": "Target's rank",
    "left_rate": "Left before a list",
}


@dataclass(frozen=True)
class Figure:
    """A mean. It has no interval while there is one person only, or no variation among people."""

    mean: float
    count: int
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Difference(Figure):
    p_value: float | None = None


def measures(outcomes: pd.DataFrame, statements: Sequence[str] = ()) -> pd.DataFrame:
    """A column for each measure, which is missing where a dialogue has no say in it."""
    columns = {
        "average_return": outcomes["return"],
        "average_turns": outcomes["turns"],
        "success_rate": outcomes["success"],
        "listed_rate": outcomes["rank"].notna(),
        "average_rank": outcomes["rank"],
        "left_rate": outcomes["left"],
    }
    for number, statement in enumerate(statements, 1):
        given = [(ratings or {}).get(statement) for ratings in outcomes["ratings"]]
        columns[f"question_{number}"] = pd.Series(given, outcomes.index, dtype=float)
    return pd.DataFrame(columns, dtype=float)


def figures(
    outcomes: pd.DataFrame, person: str, statements: Sequence[str] = ()
) -> dict[str, Figure]:
    found = {}
    for name, column in measures(outcomes, statements).items():
        if len(values := column.dropna()):
            mean = estimate(values, outcomes[person][values.index])
            interval = np.clip(_interval(mean), *_limits(str(name))).tolist()
            found[str(name)] = Figure(mean.mean, len(values), *interval)
    return found


def difference(
    ours: "pd.Series[float]", theirs: "pd.Series[float]", people: "pd.Series[int]"
) -> Difference | None:
    """The mean of `ours` less that of `theirs`, with a cluster-robust interval and t test.

    Whatever a worker brings to both agents cancels out, as in a paired test, and workers who met
    one agent more often than the other still count.
    """
    ours, theirs = ours.dropna(), theirs.dropna()
    if ours.empty or theirs.empty:
        return None
    gap, count = float(ours.mean() - theirs.mean()), len(ours) + len(theirs)
    if min(people[side.index].nunique() for side in (ours, theirs)) < 2:
        return Difference(gap, count)
    # Each dialogue's influence on the gap, scaled so that their mean has the gap's variance.
    influence = pd.concat(
        [(ours - ours.mean()) / len(ours), (theirs.mean() - theirs) / len(theirs)]
    )
    test = estimate(gap + count * influence, people[influence.index])
    if not (interval := _interval(test)):
        return Difference(gap, count)
    lowest, highest = _limits(str(ours.name))
    low, high = np.clip(interval, lowest - highest, highest - lowest).tolist()
    return Difference(gap, count, low, high, test.p_value)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted for there being several comparisons."""
    order = np.argsort(p_values)
    stepped = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return np.maximum.accumulate(stepped).clip(max=1)[np.argsort(order)].tolist()


def _interval(found: Estimate) -> list[float]:
    return [found.low, found.high] if found.high - found.low > 1e-9 else []


def _limits(name: str) -> tuple[float, float]:
    """Between which a measure lies."""
    if name.endswith("_rate"):
        return 0, 1
    if name.startswith("question_"):
        return 1, 5
    return (-np.inf if name == "average_return" else 1), np.inf
