"""The posterior agent's ranker: the chance of each candidate's being the target.

Answers are truthful, so after the opening the posterior is the prior, cut down to the candidates.
"""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from trainer.core.game import with_strangers
from trainer.core.tensors import DatasetTensors
from trainer.data.dataset import Pairs
from trainer.fitting import Schedule, descend, fit_to_plateau
from trainer.rounds.rankers.base import Ranker
from trainer.rounds.rankers.features import FEATURES, PairFeatures
from trainer.rounds.rankers.training import RankerData
from trainer.rounds.state import NONE, Rounds

HIDDEN = 32
BATCH = 128
NEGATIVES = 255  # drawn for each target in training


class NeighbourPrior(Ranker):
    """A small network turns the features of a user and an item into a log chance."""

    reads_history = True

    def __init__(self, data: DatasetTensors) -> None:
        super().__init__(data)
        self.network = nn.Sequential(
            nn.Linear(FEATURES, HIDDEN),
            nn.ReLU(),
            nn.Linear(HIDDEN, HIDDEN),
            nn.ReLU(),
            nn.Linear(HIDDEN, 1),
        )
        self._features = cache(lambda fold: PairFeatures(data, fold))
        self._log_values = data.tensor(np.diff(data.catalog.has.indptr)).clamp(min=1).log()

    def learn(self, rounds: Rounds) -> Tensor:
        if rounds.exchanges.shape[1] > 1:
            return rounds.profile
        rows, items = rounds.candidates.nonzero().T
        logits = self._logits(rounds.users, rounds.fold, rows, items)
        # An item with few values is the likelier to be opened with any one of them.
        logits -= self._log_values[items] * (rounds.values[rows, 0] != NONE)
        return logits.new_zeros(rounds.candidates.shape).index_put_((rows, items), logits)

    def scores(self, rounds: Rounds) -> Tensor:
        return rounds.profile

    def _logits(self, users: Tensor, fold: int | None, rows: Tensor, items: Tensor) -> Tensor:
        distinct, places = users.unique(return_inverse=True)
        features = self._features(fold)(distinct.cpu().numpy(), places[rows], items)
        return self.network(features)[..., 0]

    def fit(self, training: RankerData) -> None:
        """On dev pairs, each predicted from train and from the other folds of dev."""
        data = self.data

        def examples(count: int) -> Tensor:
            """[pairs, 1 + NEGATIVES, FEATURES], with the target first."""
            batches = training.game.dev_batches(BATCH, training.rng)
            return torch.cat([features_of(*next(batches)) for _ in range(count)])

        def features_of(pairs: Pairs, fold: int) -> Tensor:
            others = training.rng.integers(data.n_items, size=(len(pairs), NEGATIVES))
            items = data.tensor(np.column_stack([pairs.items, others]))
            rows = data.tensor(np.arange(len(pairs)))[:, None].expand_as(items)
            return self._features(fold)(with_strangers(pairs, training.rng).users, rows, items)

        def surprise(features: Tensor) -> Tensor:
            return -functional.log_softmax(self.network(features)[..., 0], dim=1)[:, 0].mean()

        def train_round() -> None:
            fresh = examples(4 if training.quick else 24)
            steps = iter(torch.randint(len(fresh), (schedule.steps, BATCH // 2)))
            descend(optimizer, lambda: surprise(fresh[next(steps)]), schedule.steps)()

        fixed = examples(4 if training.quick else 24)
        optimizer = torch.optim.Adam(self.parameters(), 0.01)
        schedule = Schedule(100, 3 if training.quick else 20, patience=1, cuts=3, min_gain=0.002)
        fit_to_plateau(
            "Recommender",
            self,
            optimizer,
            train_round,
            lambda: -surprise(fixed).item(),
            schedule,
            training.progress,
        )
