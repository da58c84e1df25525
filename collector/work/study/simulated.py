"""A run with the study's simulated user. Importing this loads torch."""

from dataclasses import asdict, dataclass

import torch

from collector.core.database import Json
from collector.library.agents import folder_of, open_run
from collector.models.library import StoredRun
from collector.work.study.measures import figures
from trainer.core.loop import simulate
from trainer.core.rewards import examine_list
from trainer.data.dataset import Pairs, Split
from trainer.settings import UserSettings

SEED = 0  # as in `trainer evaluate`, so that it gives the same figures


@dataclass(frozen=True)
class Simulation:
    figures: Json
    targets: Pairs  # the test pairs that it drew from


def simulate_run(stored: StoredRun, rules: UserSettings, dialogues: int) -> Simulation:
    run = open_run(folder_of(stored))  # a copy of its own, for which no chat has to wait
    run.check_talks()
    game = run.open_game(rules, Split.TEST, SEED)
    outcomes = simulate(run.agent, game, Split.TEST, dialogues, SEED)
    outcomes["left"] = outcomes["rank"].isna()
    outcomes["rank"] = outcomes["rank"].where(outcomes["rank"] <= rules.list_length)
    found = {name: asdict(figure) for name, figure in figures(outcomes, "user").items()}
    return Simulation(found, game.targets(Split.TEST))


def rank_rewards(rules: UserSettings) -> list[float]:
    """What finding the target is worth at each place in the list."""
    ranks = torch.arange(1, rules.list_length + 1, dtype=torch.float64)
    return examine_list(ranks, torch.zeros_like(ranks), rules)[1].tolist()
