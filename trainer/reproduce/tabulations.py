"""Trials that are not dialogues: any table that a function makes."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

import pandas as pd

from trainer.core.parts import PartCache
from trainer.reproduce.experiments import Plan
from trainer.reproduce.results import Cell, compare
from trainer.reproduce.sweeps import Sweep
from trainer.reproduce.trials import Trial, pooled

Maker = Callable[..., pd.DataFrame]  # from the cache, the settings and its own choices


@dataclass(frozen=True)
class Tabulation(Trial):
    """It is stored under the function's name and the choices' `repr`."""

    make: Maker = field(kw_only=True)
    choices: tuple[Hashable, ...] = ()

    def dialogues(self, cache: PartCache) -> int:
        return 0

    def measure(self, cache: PartCache) -> pd.DataFrame:
        def table() -> pd.DataFrame:
            return self.make(cache, self.settings, *self.choices)

        return self.stored(cache, [self.make], [self.make.__name__, repr(self.choices)], table)


def tabulations(base: Sweep, make: Maker, *choices: Hashable) -> list[Tabulation]:
    """One for each seed."""
    return [Tabulation(trial.settings, make=make, choices=choices) for trial in base.trials()]


def curves_plan(
    title: str, panels: dict[str, dict[str, list[Tabulation]]], x_label: str, note: str
) -> Plan:
    """Each panel's lines, from tables with a `user` and a column named for each place along x."""

    def cells(cache: PartCache) -> list[Cell]:
        return [
            cell.model_copy(update={"column": panel, "x": float(cell.column)})
            for panel, lines in panels.items()
            for cell in compare({row: pooled(trials, cache) for row, trials in lines.items()})
        ]

    trials = [trial for lines in panels.values() for line in lines.values() for trial in line]
    return Plan(title, trials, cells, "lines", x_label, note)
