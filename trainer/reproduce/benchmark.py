"""Puts one's own multi-round agents beside all of the built-in ones."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from trainer.common.progress import quietly
from trainer.core.loop import simulate
from trainer.data.dataset import Split
from trainer.policies.training import PolicyTrainer
from trainer.reproduce import multi_round
from trainer.reproduce.report import write_report
from trainer.reproduce.running import EXPERIMENTS, Bench, reproduce
from trainer.reproduce.sweeps import Sweep
from trainer.rounds.agent import RoundsAgent
from trainer.rounds.game import RoundsGame
from trainer.rounds.state import Rounds


class Benchmark:
    """`out` keeps the report and every trained part, and is shared with `reproduce`."""

    def __init__(
        self,
        dataset: Path | str,
        out: Path | str,
        drop_refused: bool = False,
        quick: bool = False,
        seed: int = 0,
        device: str | None = None,
    ) -> None:
        """With `drop_refused` every built-in method uses a "no"; otherwise each is as published."""
        self._bench = Bench(Path(dataset), None, Path(out), device)
        self._cache, self._base = self._bench.part_cache(), Sweep(quick=quick, seed=seed)
        self._methods = multi_round.methods(self._base, drop_refused or None)
        self._name = "multi-round-no" if drop_refused else "multi-round"
        self._settings, self.data = self._methods["posterior"][0].settings, self._cache.data
        self._game = RoundsGame(self.data, self._settings.user)

    def agent(self, name: str) -> RoundsAgent:
        """A built-in agent, trained if need be, whose ranker or policy one's own can borrow."""
        return multi_round.rounds_agent(self._cache, self._methods[name][0].settings)

    def coach(self, agent: RoundsAgent) -> PolicyTrainer[Rounds]:
        """Practice and scores on dev, for an agent that learns or has something to tune."""
        return PolicyTrainer(agent, self._game, self._settings, quietly)

    def compare(self, agents: Mapping[str, RoundsAgent], jobs: int | None = None) -> pd.DataFrame:
        """Meet the same test dialogues as the others, write the report, and return its table."""
        base, cache = self._base, self._cache
        table, curves = reproduce([self._name], self._bench, base.quick, base.seed, jobs)
        outcomes = multi_round.outcomes_of(self._methods, cache)
        for name, agent in agents.items():
            row, count = name + " (own)" * (name in outcomes), len(outcomes["posterior"])
            outcomes[row] = simulate(agent, self._game, Split.TEST, count, base.seed)
        table.cells = multi_round.with_published(multi_round.table_cells(outcomes), cache)
        curves.cells = multi_round.curve_cells(outcomes)
        write_report([table, curves], self._bench.out, order=list(EXPERIMENTS))
        cells = pd.DataFrame([cell.model_dump() for cell in table.cells])
        return cells.pivot_table("value", "row", "column", sort=False).rename_axis(
            index=None, columns=None
        )
