"""The tutorial's regret curves: ConUCB against its baselines, and under several schedules."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from trainer.bandits.arms import Bandit
from trainer.bandits.cold_start import cold_start
from trainer.bandits.conucb import ConUCB, at_random, least_error, most_narrowing, most_uncertain
from trainer.bandits.linucb import ArmCon, LinUCB
from trainer.bandits.regret import World, cumulative_regret
from trainer.bandits.schedules import USUAL, Logarithmic, Periodic, Schedule
from trainer.bandits.worlds import fitted_world, synthetic_world
from trainer.core.parts import PartCache
from trainer.data.dataset import Split
from trainer.reproduce.experiments import Experiment, Plan
from trainer.reproduce.sweeps import Sweep
from trainer.reproduce.tabulations import Tabulation, curves_plan, tabulations
from trainer.settings import TrainSettings

PANELS = {"Cumulative regret, synthetic": True, "Cumulative regret, cold-start users": False}
VARIANTS = {
    "Var-RS": at_random,
    "Var-MRC": most_uncertain,
    "Var-LCR": most_narrowing,
    "ConUCB": least_error,
}
METHODS = ["LinUCB", "Arm-Con", *VARIANTS]
SCHEDULES = [*map(Logarithmic, (0, 1, 5, 10)), *map(Periodic, (1, 5, 10))]
ALPHAS = (0.0625, 0.125, 0.25, 0.5, 1.0)  # the authors' are 0.5, and 0.25 for ConUCB
POINTS = 50  # of a curve


def _users(settings: TrainSettings, split: Split) -> int:
    return (20 if settings.quick else 200) // (1 if split is Split.TEST else 4)


def _world(cache: PartCache, settings: TrainSettings, synthetic: bool, split: Split) -> World:
    data, users = cache.data, _users(settings, split)
    if synthetic:
        return synthetic_world(users, 2 * settings.seed + (split is Split.DEV), data.device)
    cold = cold_start(data.dataset, split, users, settings.seed)
    return fitted_world(cold, data.catalog, data.device)


def _play(
    world: World, settings: TrainSettings, method: str, schedule: Schedule, alpha: float
) -> np.ndarray:
    kinds: dict[str, Callable[..., Bandit]] = {
        "LinUCB": LinUCB,
        "Arm-Con": partial(ArmCon, schedule=schedule),
        **{
            name: partial(ConUCB, schedule=schedule, term_choice=choice, seed=settings.seed)
            for name, choice in VARIANTS.items()
        },
    }
    bandit = kinds[method](world.arms, len(world.tastes), alpha)
    rounds = 100 if settings.quick else 1000
    return cumulative_regret(bandit, world, rounds, settings.seed).cpu().numpy()


def alphas(cache: PartCache, settings: TrainSettings, synthetic: bool, method: str) -> pd.DataFrame:
    """The dev users' final regret with each."""
    world = _world(cache, settings, synthetic, Split.DEV)
    regrets = [_play(world, settings, method, USUAL, alpha)[:, -1].mean() for alpha in ALPHAS]
    return pd.DataFrame({"alpha": ALPHAS, "regret": regrets})


def regrets(
    cache: PartCache, settings: TrainSettings, synthetic: bool, method: str, schedule: Schedule
) -> pd.DataFrame:
    """A row for each test `user`, and a column for each round that is drawn."""
    family = "ConUCB" if method in VARIANTS else method
    tried = Tabulation(settings, make=alphas, choices=(synthetic, family)).measure(cache)
    alpha = float(tried["alpha"].iloc[tried["regret"].argmin()])
    curves = _play(
        _world(cache, settings, synthetic, Split.TEST), settings, method, schedule, alpha
    )
    users, rounds = curves.shape
    shown = np.linspace(0, rounds, POINTS + 1, dtype=int)[1:]
    if synthetic:  # each seed has users of its own
        ids = settings.seed * users + np.arange(users)
    else:
        ids = cold_start(cache.data.dataset, Split.TEST, users, settings.seed).users
    return pd.DataFrame(curves[:, shown - 1], columns=shown.astype(str)).assign(user=ids)


def _curves(base: Sweep, title: str, rows: dict[str, tuple[str, Schedule]], note: str) -> Plan:
    panels = {
        panel: {row: tabulations(base, regrets, synthetic, *how) for row, how in rows.items()}
        for panel, synthetic in PANELS.items()
    }
    users = _users(base, Split.TEST)
    note += (
        f" Up to {users} users a seed meet the same offers of 50 arms under every method. The"
        " weight of exploration is chosen on other users. Bands are 95% intervals over users."
    )
    return curves_plan(title, panels, "Round", note)


def regret(base: Sweep) -> Plan:
    rows: dict[str, tuple[str, Schedule]] = {method: (method, USUAL) for method in METHODS}
    note = f"All but LinUCB ask {USUAL} questions by round t."
    return _curves(base, "ConUCB against other contextual bandits", rows, note)


def regret_schedules(base: Sweep) -> Plan:
    rows = {str(schedule): ("ConUCB", schedule) for schedule in SCHEDULES}
    note = "Each line is named for its number of questions by round t."
    return _curves(base, "ConUCB by how often it converses", rows, note)


EXPERIMENTS: dict[str, Experiment] = {"regret": regret, "regret-schedules": regret_schedules}
