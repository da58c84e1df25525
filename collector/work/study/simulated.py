"""A run with the study's simulated user."""

from dataclasses import asdict, dataclass

from collector.core.database import Json
from collector.library import agents
from collector.models.library import StoredRun
from collector.work.study.measures import figures
from trainer.data.dataset import Pairs
from trainer.settings import UserSettings

SEED = 0  # as in `trainer evaluate`, so that it gives the same figures


@dataclass(frozen=True)
class Simulation:
    figures: Json
    targets: Pairs  # the test pairs that it drew from


def simulate_run(stored: StoredRun, rules: UserSettings, dialogues: int) -> Simulation:
    outcomes, targets = agents.simulate(stored, rules, dialogues, SEED)
    outcomes["left"] = outcomes["rank"].isna()
    outcomes["rank"] = outcomes["rank"].where(outcomes["rank"] <= rules.list_length)
    found = {name: asdict(figure) for name, figure in figures(outcomes, "user").items()}
    return Simulation(found, targets)
