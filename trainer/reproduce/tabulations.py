"""Trials that are not dialogues: any table that a function makes from a workshop."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from trainer.common.progress import Progress
from trainer.reproduce.experiments import Plan
from trainer.reproduce.results import Cell, compare
from trainer.reproduce.sweeps import Sweep
from trainer.reproduce.trials import TABLE, Trial
from trainer.workshop import REVISIONS, Workshop

Maker = Callable[..., pd.DataFrame]  # from a workshop, the settings and its own choices


@dataclass(frozen=True)
class Tabulation(Trial):
    """It is stored under the function's name and the choices' `repr`."""

    make: Maker = field(kw_only=True)
    choices: tuple[Hashable, ...] = ()

    def dialogues(self, workshop: Workshop) -> int:
        return 0

    def measure(self, workshop: Workshop) -> pd.DataFrame:
        def build(folder: Path, progress: Progress) -> None:
            self.make(workshop, self.settings, *self.choices).to_parquet(folder / TABLE)

        needs = [repr(self.choices), REVISIONS]  # it may use any trained part
        folder = workshop.part(self.make.__name__, self.settings, needs, build)
        return pd.read_parquet(folder / TABLE)


def tabulations(base: Sweep, make: Maker, *choices: Hashable) -> list[Tabulation]:
    """One for each seed."""
    return [Tabulation(trial.settings, make=make, choices=choices) for trial in base.trials()]


def pooled(trials: list[Tabulation], workshop: Workshop) -> pd.DataFrame:
    return pd.concat([trial.measure(workshop) for trial in trials], ignore_index=True)


def curves_plan(
    title: str, panels: dict[str, dict[str, list[Tabulation]]], x_label: str, note: str
) -> Plan:
    """Each panel's lines, from tables with a `user` and a column named for each place along x."""

    def cells(workshop: Workshop) -> list[Cell]:
        return [
            cell.model_copy(update={"column": panel, "x": float(cell.column)})
            for panel, lines in panels.items()
            for cell in compare({row: pooled(trials, workshop) for row, trials in lines.items()})
        ]

    trials = [trial for lines in panels.values() for line in lines.values() for trial in line]
    return Plan(title, trials, cells, "lines", x_label, note)
