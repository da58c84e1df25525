"""Every recommender's metrics before a word is said, beside the most popular items."""

import math

import pandas as pd

from trainer.core.game import liked_rows
from trainer.core.parts import PartCache
from trainer.data.dataset import Split
from trainer.evaluation.metrics import NAMES
from trainer.recommenders.held_out import HeldOut
from trainer.recommenders.posterior import PosteriorRecommender
from trainer.reproduce.dissertation import RECOMMENDERS
from trainer.reproduce.experiments import Experiment, Plan
from trainer.reproduce.results import Cell, compare
from trainer.reproduce.sweeps import Sweep
from trainer.reproduce.tabulations import tabulations
from trainer.reproduce.trials import RankingTrial, pooled
from trainer.settings import TrainSettings

K = 10
ROWS = {"Popularity": None, **RECOMMENDERS, "posterior": PosteriorRecommender}


def _held_out(cache: PartCache, settings: TrainSettings, row: str) -> HeldOut:
    data, kind = cache.data, ROWS[row]
    if kind is None:
        counts = data.tensor(data.popularity).float().log1p()
        return HeldOut(data, lambda users: counts.expand(len(users), -1))
    own = settings.but(agent="posterior" if row == "posterior" else "pa")
    return HeldOut(data, RankingTrial(own, recommender=kind).trained(cache)[0].prior_scores)


def lists(cache: PartCache, settings: TrainSettings, row: str) -> pd.DataFrame:
    liked = cache.data.dataset.pairs[Split.TEST][liked_rows(cache.data, settings.user, Split.TEST)]
    table = _held_out(cache, settings, row).lists(liked, K, seed=settings.seed)
    return table.rename(columns={name: f"{label}@{K}" for name, label in NAMES.items()})


def ratings(cache: PartCache, settings: TrainSettings, row: str) -> pd.DataFrame:
    errors = _held_out(cache, settings, row).rating_errors(Split.TEST)
    return errors.rename(columns={"squared": "RMSE"})


def _root(cell: Cell) -> Cell:
    squares = cell.model_dump(include={"value", "low", "high"}, exclude_none=True)
    return cell.model_copy(update={name: math.sqrt(max(0, n)) for name, n in squares.items()})


def metrics(base: Sweep) -> Plan:
    ranked, rated = (
        {row: tabulations(base, make, row) for row in ROWS} for make in (lists, ratings)
    )

    def cells(cache: PartCache) -> list[Cell]:
        found = compare({row: pooled(trials, cache) for row, trials in ranked.items()})
        errors = {row: pooled(trials, cache) for row, trials in rated.items()}
        return found + ([*map(_root, compare(errors))] if len(errors["Popularity"]) else [])

    trials = [trial for rows in (ranked, rated) for row in rows.values() for trial in row]
    note = (
        "Each user's list is drawn from all items that they did not rate in train, and their liked "
        "test items are the relevant ones. For RMSE, a line fitted on dev turns a score and the "
        "user's mean into a rating."
    )
    return Plan("Recommenders before a word is said", trials, cells, note=note)


EXPERIMENTS: dict[str, Experiment] = {"metrics": metrics}
