"""A recommender's metrics on held-out pairs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from trainer.core.tensors import DatasetTensors
from trainer.data.dataset import Pairs, Split
from trainer.data.ontology import Indices
from trainer.evaluation.metrics import ranking_metrics

Scorer = Callable[[Indices], Tensor]  # users -> their scores of all items
SCORES_AT_ONCE = 2**20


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
