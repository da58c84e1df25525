"""The tutorial's AP@10 curves: the absolute model's strategies, and Bayesian elicitation."""

from functools import lru_cache

import pandas as pd

from trainer.bandits.absolute import AbsoluteModel
from trainer.bandits.bayesian import item_query, pair_query
from trainer.bandits.cold_start import cold_start
from trainer.bandits.elicitation import Strangers, average_precisions
from trainer.bandits.populations import real_population, synthetic_population
from trainer.bandits.strategies import STRATEGIES, thompson
from trainer.core.parts import PartCache
from trainer.data.dataset import Split
from trainer.data.ontology import Indices
from trainer.reproduce.experiments import Experiment, Plan
from trainer.reproduce.sweeps import Sweep
from trainer.reproduce.tabulations import curves_plan, tabulations
from trainer.settings import TrainSettings

UNTRAINED = "Thompson, no offline data"
ROWS = {
    UNTRAINED: thompson,
    **STRATEGIES,
    "Bayesian, items": item_query,
    "Bayesian, pairs": pair_query,
}
QUESTIONS = 15


def _curves(model: AbsoluteModel, strangers: Strangers, row: str, seed: int) -> pd.DataFrame:
    n_items = len(model.items.mean)
    model = AbsoluteModel.untrained(n_items) if row == UNTRAINED else model
    questions = min(QUESTIONS, n_items // 2)
    curves = average_precisions(model, ROWS[row], strangers, questions, seed=seed)
    return pd.DataFrame(curves.numpy()).rename(columns=str)


def _towns(settings: TrainSettings) -> range:
    count = 2 if settings.quick else 10
    return range(settings.seed * count, (settings.seed + 1) * count)


def diners(cache: PartCache, settings: TrainSettings, row: str) -> pd.DataFrame:
    """Diners of one type answer alike, so what varies, and stands as the `user`, is the town."""
    tables = []
    for town in _towns(settings):
        population = synthetic_population(town)
        model = AbsoluteModel.fit(population.offline, seed=town)
        tables.append(_curves(model, population.strangers, row, town).assign(user=town))
    return pd.concat(tables, ignore_index=True)


@lru_cache(maxsize=1)  # for every strategy
def _fitted(cache: PartCache, most: int, seed: int) -> tuple[AbsoluteModel, Strangers, Indices]:
    cold = cold_start(cache.data.dataset, Split.TEST, most, seed)
    population = real_population(cold, seed)
    return AbsoluteModel.fit(population.offline, seed=seed), population.strangers, cold.users


def strangers(cache: PartCache, settings: TrainSettings, row: str) -> pd.DataFrame:
    model, new, users = _fitted(cache, 100 if settings.quick else 1000, settings.seed)
    return _curves(model, new, row, settings.seed).assign(user=users)


def elicitation(base: Sweep) -> Plan:
    makers = {"AP@10, synthetic restaurants": diners, "AP@10, cold-start users": strangers}
    panels = {
        panel: {row: tabulations(base, make, row) for row in ROWS} for panel, make in makers.items()
    }
    note = (
        "Lists are drawn from all items, those asked about included. A cold-start user likes only "
        "what they rated highly. Bands are 95% intervals over those users, or over "
        f"{len(_towns(base))} synthetic populations a seed."
    )
    return curves_plan("Asking new users about items", panels, "Questions", note)


EXPERIMENTS: dict[str, Experiment] = {"elicitation": elicitation}
