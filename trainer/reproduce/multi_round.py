"""The multi-round benchmark: the tutorial's methods and the default agent, under one protocol."""

import tomllib
from collections.abc import Callable, Mapping
from functools import partial
from importlib import resources

import pandas as pd

from trainer.core.agent import agent_for
from trainer.core.code import load_class
from trainer.core.parts import PartCache
from trainer.core.tensors import DatasetTensors
from trainer.evaluation.dialogues import round_measures, success_by_turn
from trainer.reproduce.experiments import Experiment, Group, Plan
from trainer.reproduce.results import Cell, compare
from trainer.reproduce.sweeps import Sweep
from trainer.reproduce.trials import pooled
from trainer.rounds.agent import RoundsAgent
from trainer.rounds.cold_start import simulate_visits, with_new_users
from trainer.rounds.game import RoundsGame
from trainer.settings import ROUNDS, USERS, TrainSettings

USER = USERS[ROUNDS.usual_user]
MEASURES = {"success_rate": "SR@15", "average_turns": "AT", "hdcg": "hDCG"}
COLD_START = {  # row: the agent, and whether it remembers a user's earlier dialogues
    "abs-greedy": ("abs-greedy", False),
    "maxent": ("maxent", False),
    "conts, forgetting": ("conts", False),
    "conts": ("conts", True),
    "rule": ("rule", False),
    "posterior": ("posterior", False),
}
PUBLISHED = tomllib.loads((resources.files(__package__) / "multi_round.toml").read_text("utf-8"))
Outcomes = Mapping[str, pd.DataFrame]


def methods(base: Sweep, drop_refused: bool | None = None) -> Group:
    return {
        agent: base.trials(agent=agent, user=USER, drop_refused=drop_refused)
        for agent in (*ROUNDS.agents, *base.own(USER))
    }


def rounds_agent(cache: PartCache, settings: TrainSettings) -> RoundsAgent:
    kind = load_class(settings.agent_code, RoundsAgent)
    return kind.load(cache, kind.configure(settings), kind.fit(cache, settings))


def outcomes_of(group: Group, cache: PartCache) -> dict[str, pd.DataFrame]:
    return {row: pooled(trials, cache) for row, trials in group.items()}


def table_cells(outcomes: Outcomes) -> list[Cell]:
    return compare(
        {
            row: round_measures(table)[list(MEASURES)].rename(columns=MEASURES).join(table["user"])
            for row, table in outcomes.items()
        }
    )


def curve_cells(outcomes: Outcomes) -> list[Cell]:
    curves = {
        row: success_by_turn(table, USER.max_turns).join(table["user"])
        for row, table in outcomes.items()
    }
    return [
        cell
        for turn in range(1, USER.max_turns + 1)
        for cell in compare(
            {
                row: curve[[turn, "user"]].rename(columns={turn: "SR@t"})
                for row, curve in curves.items()
            },
            x=turn,
        )
    ]


def with_published(cells: list[Cell], cache: PartCache) -> list[Cell]:
    """A benchmark is recognized by its size, whatever its folder was called."""
    data = cache.data
    for known in PUBLISHED.values():
        if known["size"] == [data.n_users, data.n_items, data.n_values]:
            for cell in cells:
                cell.published = known.get(cell.row, {}).get(cell.column)
    return cells


def benchmark(
    base: Sweep, drop_refused: bool | None, cells: Callable[[Outcomes], list[Cell]]
) -> Plan:
    group = methods(base, drop_refused)
    dropping = ", ".join(
        name
        for name, (trial, *_) in group.items()
        if agent_for(trial.settings).configure(trial.settings).drop_refused
    )
    return Plan(
        "Multi-round recommendation" + (', every method using a "no"' if drop_refused else ""),
        [trial for trials in group.values() for trial in trials],
        lambda cache: with_published(cells(outcomes_of(group, cache)), cache),
        form="table" if cells is table_cells else "lines",
        x_label="Turn",
        note=("" if drop_refused else f'A "no" removes candidates only for {dropping}. ')
        + 'Published figures are from second-hand tables, and their methods use no "no".'
        * (cells is table_cells),
    )


def cold_start(base: Sweep) -> Plan:
    def cells(cache: PartCache) -> list[Cell]:
        known = with_new_users(cache.data.dataset, base.seed)
        fewer = PartCache(DatasetTensors(known, cache.data.device), cache.templates, cache.folder)
        game, outcomes = RoundsGame(fewer.data, USER.but(opens=False)), {}
        rows = COLD_START | {name: (name, False) for name in base.own(USER)}
        for row, (name, remembers) in rows.items():
            agent = rounds_agent(fewer, base.trials(agent=name, user=game.user)[0].settings)
            outcomes[row] = simulate_visits(agent, game, base.seed, remembers)
        return table_cells(outcomes)

    note = (
        "Agents are fitted on 70% of users. The others are tested, and volunteer nothing. "
        'Only rule and posterior use a "no".'
    )
    return Plan(
        "Multi-round recommendation for new users", [], cells, note=note, agents=base.own(USER)
    )


EXPERIMENTS: dict[str, Experiment] = {
    "multi-round": partial(benchmark, drop_refused=None, cells=table_cells),
    "multi-round-curves": partial(benchmark, drop_refused=None, cells=curve_cells),
    "multi-round-no": partial(benchmark, drop_refused=True, cells=table_cells),
    "multi-round-no-curves": partial(benchmark, drop_refused=True, cells=curve_cells),
    "multi-round-cold-start": cold_start,
}
SETS = {name: [name, f"{name}-curves"] for name in ("multi-round", "multi-round-no")}
