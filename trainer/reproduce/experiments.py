"""What an experiment is, and the kinds that several share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from trainer.core.parts import PartCache
from trainer.evaluation.dialogues import dialogue_measures
from trainer.reproduce.results import Cell, compare
from trainer.reproduce.sweeps import Sweep
from trainer.reproduce.trials import Trial, pooled

MEASURES = {"average_return": "Return", "average_turns": "Turns", "success_rate": "Success"}

# Rows that meet the same dialogues. A row with several trials pools them, one for each seed.
Group = dict[str, Sequence[Trial]]


@dataclass(frozen=True)
class Plan:
    title: str
    trials: Sequence[Trial]  # all that `cells` needs, so that they can be run side by side first
    cells: Callable[[PartCache], list[Cell]]
    form: Literal["table", "lines", "bars"] = "table"
    x_label: str = ""
    note: str = ""
    agents: Sequence[str] = ()  # that `cells` trains itself, with no trial


Experiment = Callable[[Sweep], Plan]  # from the seeds and the quickness asked for


def measured(trials: Iterable[Trial], cache: PartCache, measures: dict[str, str]) -> pd.DataFrame:
    """The trials' rows end to end: a `user`, and a column for each measure."""
    table = pooled(trials, cache)
    if "turns" not in table:  # of ranks, and not of dialogues
        return table
    return dialogue_measures(table)[list(measures)].rename(columns=measures).join(table["user"])


def comparison(
    title: str, groups: list[Group], note: str = "", measures: dict[str, str] = MEASURES
) -> Plan:
    """A table in which each row is tested against the row above it in its group."""

    def cells(cache: PartCache) -> list[Cell]:
        return [
            cell
            for group in groups
            for cell in compare({row: measured(t, cache, measures) for row, t in group.items()})
        ]

    trials = [trial for group in groups for row in group.values() for trial in row]
    return Plan(title, trials, cells, note=note)
