"""A recommender's metrics on held-out pairs."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from trainer.core.tensors import DatasetTensors
from trainer.data.dataset import Pairs, Split
from trainer.data.ontology import Indices
from trainer.errors import InputError
from trainer.evaluation.known_facets import reciprocal_ranks_by_facets
from trainer.evaluation.metrics import NAMES, metrics_of_ranks, ranking_metrics
from trainer.evaluation.statistics import estimate
from trainer.recommenders.base import Audience, Recommender
from trainer.rounds.agent import RoundsAgent
from trainer.rounds.state import NONE, NOTHING
from trainer.runs import Run
from trainer.simulation.simulator import Simulator
from trainer.trackers.base import Belief

Scorer = Callable[[Indices], Tensor]  # users -> their scores of all items
SCORES_AT_ONCE = 2**20


def before_a_word(recommender: Recommender) -> Scorer:
    data = recommender.data

    @torch.no_grad()
    def scores(users: Indices) -> Tensor:
        widths = data.n_values, data.n_facets, data.n_facets, data.n_values
        nothing = Belief(*(torch.zeros(len(users), each, device=data.device) for each in widths))
        return recommender.scores(recommender.profile(Audience(users)), nothing)

    return scores


def _unopened(agent: RoundsAgent) -> Scorer:
    @torch.no_grad()
    def scores(users: Indices) -> Tensor:
        silence = agent.ranker.data.tensor([NOTHING, NONE, NONE]).expand(len(users), -1)
        return agent.ranker.scores(agent.listen(agent.start(Audience(users)), None, silence))

    return scores


@dataclass(frozen=True)
class HeldOut:
    data: DatasetTensors
    scorer: Scorer

    def lists(self, liked: Pairs, k: int, keep_seen: bool = False, seed: int = 0) -> pd.DataFrame:
        """A row for each `user` of `liked`, to whom all their items there are relevant."""
        relevant, tables = self.data.interactions(liked), []
        for users, scores in self._scored(liked):
            if not keep_seen:
                scores = scores.masked_fill(self.data.seen_by(users), -torch.inf)
            table = ranking_metrics(scores, relevant[users].toarray(), k, seed)
            tables.append(table.assign(user=users))
        return pd.concat(tables, ignore_index=True)

    def rating_errors(self, split: Split) -> pd.DataFrame:
        """A row for each rating: its `user` and the `squared` error. Empty without ratings.

        Scores are made to rank, and have no scale. A line fitted on dev turns them into ratings.
        """
        dev, held = (self._rated(each) for each in (Split.DEV, split))
        if not (self._rated(Split.TRAIN).has_ratings and len(dev) and len(held)):
            return pd.DataFrame({"user": [], "squared": []})
        line = np.linalg.lstsq(self._predictors(dev), dev.ratings)[0]
        errors = self._predictors(held) @ line - held.ratings
        return pd.DataFrame({"user": held.users, "squared": errors**2})

    def _rated(self, split: Split) -> Pairs:
        pairs = self.data.dataset.pairs[split]
        return pairs[~np.isnan(pairs.ratings)]

    def _predictors(self, pairs: Pairs) -> np.ndarray:
        """For each pair: its score among its user's scores, their mean train rating, and 1."""
        train, standard = self._rated(Split.TRAIN), np.zeros(len(pairs))
        for users, scores in self._scored(pairs):
            scores = scores.nan_to_num(neginf=scores[scores.isfinite()].min().item())
            scores = (scores - scores.mean(1, True)) / scores.std(1, keepdim=True).clamp(min=1e-9)
            own = np.flatnonzero((users[0] <= pairs.users) & (pairs.users <= users[-1]))
            rows = np.searchsorted(users, pairs.users[own])
            standard[own] = scores.cpu().numpy()[rows, pairs.items[own]]
        means = pd.Series(train.ratings).groupby(train.users).mean()
        usual = means.reindex(pairs.users, fill_value=train.ratings.mean())
        return np.column_stack([standard, usual, np.ones(len(pairs))])

    def _scored(self, pairs: Pairs) -> Iterator[tuple[Indices, Tensor]]:
        users, size = np.unique(pairs.users), max(32, SCORES_AT_ONCE // self.data.n_items)
        for start in range(0, len(users), size):
            yield users[start : start + size], self.scorer(users[start : start + size])


def run_metrics(
    run: Run,
    k: int = 10,
    facets: int = 0,
    split: Split = Split.TEST,
    keep_seen: bool = False,
    dialogues: int = 20_000,
    seed: int = 0,
) -> dict[str, Any]:
    """Of the run's recommender: before a word is said or, with `facets`, after that many are."""
    data = run.data
    if facets > data.n_facets:
        raise InputError(f"{run.folder}: its dataset has only {data.n_facets} facets")
    _, users = run.meeting(run.record.settings.user, split, seed)
    scorer = (
        _unopened(run.rounds_agent) if run.multi_round else before_a_word(run.agent.recommender)
    )
    held_out = HeldOut(data, scorer)
    if facets:
        if not isinstance(users, Simulator):
            raise InputError(f"{run.folder}: a yes-no user says no facets; leave out --facets")
        found = reciprocal_ranks_by_facets(
            run.agent.recommender, users, split, dialogues, seed, facets, not keep_seen, k
        )
        ranks = (1 / torch.tensor(found[[str(facets)]].to_numpy())).round()
        counts = torch.ones(len(ranks), dtype=torch.int64)
        table = metrics_of_ranks(ranks, counts, k).assign(user=found["user"])
    else:
        table = held_out.lists(users.targets(split), k, keep_seen, seed)
    means = {name: estimate(table[name], table["user"]) for name in NAMES}
    figures = {name: np.clip([e.mean, e.low, e.high], 0, 1).tolist() for name, e in means.items()}
    if not facets and len(errors := held_out.rating_errors(split)):
        squared = estimate(errors["squared"], errors["user"])
        figures["rmse"] = (
            np.clip([squared.mean, squared.low, squared.high], 0, None) ** 0.5
        ).tolist()
    return {
        "split": split.value,
        "k": k,
        "facets": facets,
        "items": data.n_items,
        "dialogues" if facets else "users": len(table),
        **{name: mean for name, (mean, _, _) in figures.items()},
        "intervals": {
            name: None if math.isnan(low) else (low, high)
            for name, (_, low, high) in figures.items()
        },
    }
