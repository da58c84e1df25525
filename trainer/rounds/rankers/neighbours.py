"""The posterior agent's ranker: the chance of each candidate's being the target.

Answers are truthful, so after the opening the posterior is the prior, cut down to the candidates.
"""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from trainer.core.fitting import Schedule, descend, fit_to_plateau
from trainer.core.tensors import DatasetTensors
from trainer.data.dataset import Pairs
from trainer.rounds.rankers.base import Ranker
from trainer.rounds.rankers.clues import CLUES, Clues
from trainer.rounds.rankers.lesson import RankerLesson
from trainer.rounds.state import NONE, Rounds
from trainer.simulation.population import with_strangers

HIDDEN = 32
BATCH = 128
NEGATIVES = 255  # drawn for each target in training


class NeighbourPrior(Ranker):
    """A small network turns the clues about a user and an item into a log chance."""

    reads_history = True

    def __init__(self, data: DatasetTensors) -> None:
        super().__init__(data)
        self.network = nn.Sequential(
            nn.Linear(CLUES, HIDDEN),
            nn.ReLU(),
            nn.Linear(HIDDEN, HIDDEN),
            nn.ReLU(),
            nn.Linear(HIDDEN, 1),
        )
        self._clues = cache(lambda fold: Clues(data, fold))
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
        clues = self._clues(fold)(distinct.cpu().numpy(), places[rows], items)
        return self.network(clues)[..., 0]

    def fit(self, lesson: RankerLesson) -> None:
        """On dev pairs, each predicted from train and from the other folds of dev."""
        data = self.data

        def examples(count: int) -> Tensor:
            """[pairs, 1 + NEGATIVES, CLUES], with the target first."""
            batches = lesson.simulator.dev_batches(BATCH, lesson.rng)
            return torch.cat([clues_of(*next(batches)) for _ in range(count)])

        def clues_of(pairs: Pairs, fold: int) -> Tensor:
            others = lesson.rng.integers(data.n_items, size=(len(pairs), NEGATIVES))
            items = data.tensor(np.column_stack([pairs.items, others]))
            rows = data.tensor(np.arange(len(pairs)))[:, None].expand_as(items)
            return self._clues(fold)(with_strangers(pairs, lesson.rng).users, rows, items)

        def surprise(clues: Tensor) -> Tensor:
            return -functional.log_softmax(self.network(clues)[..., 0], dim=1)[:, 0].mean()

        def train_round() -> None:
            fresh = examples(4 if lesson.quick else 24)
            steps = iter(torch.randint(len(fresh), (schedule.steps, BATCH // 2)))
            descend(optimizer, lambda: surprise(fresh[next(steps)]), schedule.steps)()

        fixed = examples(4 if lesson.quick else 24)
        optimizer = torch.optim.Adam(self.parameters(), 0.01)
        schedule = Schedule(100, 3 if lesson.quick else 20, patience=1, cuts=3, min_gain=0.002)
        fit_to_plateau(
            "Recommender",
            self,
            optimizer,
            train_round,
            lambda: -surprise(fixed).item(),
            schedule,
            lesson.progress,
        )
