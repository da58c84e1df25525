"""What train and dev pairs suggest about a user and an item. Nothing here is fitted."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from trainer.core.tensors import DatasetTensors, SparseMap
from trainer.data.dataset import Split
from trainer.data.likeness import directions, lengths, unit
from trainer.data.ontology import Indices
from trainer.rounds.game import fold_of

FEATURES = 18


class PairFeatures:
    """Train and dev are counted apart, as targets may resemble one far more than the other."""

    def __init__(self, data: DatasetTensors, fold: int | None) -> None:
        self.data, device, dev = data, data.device, data.dataset.pairs[Split.DEV]
        remembered = dev[fold_of(np.arange(len(dev))) != fold]
        self._parts = [data.history.astype(bool).astype(np.float32), data.interactions(remembered)]
        both = self._parts[0] + self._parts[1]
        self._tastes, self._traits = directions(both), directions(data.catalog.has)
        self._overlaps = SparseMap(self._tastes, device)
        self._sum_by_user = SparseMap(both / lengths(both @ self._traits)[:, None], device)
        self._votes = [SparseMap(part.T, device) for part in self._parts]
        self._likeness = SparseMap(self._traits, device)
        self._value_shares = data.tensor((both.sum(axis=0) @ data.catalog.has) / both.sum()).float()
        counts = [*(part.sum(axis=0) for part in self._parts), data.catalog.has.sum(axis=1)]
        self._of_items = data.tensor(np.column_stack(counts)).float()
        self._of_users = data.tensor(np.column_stack([p.sum(axis=1) for p in self._parts])).float()

    def __call__(self, users: Indices, rows: Tensor, items: Tensor) -> Tensor:
        """[..., FEATURES] for `users[rows]` and `items`."""
        data = self.data

        def dense(matrix: Any) -> Tensor:
            """[columns, users], as sparse products want them."""
            return data.tensor(matrix.T.toarray(order="C").astype(np.float32, copy=False))

        own = [part[users] for part in self._parts]
        both = own[0] + own[1]
        profiles = [unit(history @ self._traits) for history in (both, own[1])]
        likeness = [self._likeness.of_columns(dense(profile)) for profile in profiles]
        shared_items = self._overlaps.of_columns(dense(self._tastes[users]))
        shared_values = self._sum_by_user.of_columns(likeness[0])
        shared_dev = self._overlaps.of_columns(dense(own[1]))
        votes = []
        for weights in (shared_items, shared_items**3, shared_values**8, shared_dev**2):
            weights[data.tensor(users), data.tensor(np.arange(len(users)))] = 0  # not one's own
            weights = weights / weights.sum(0).clamp(min=1e-30)
            votes += [part.of_columns(weights) for part in self._votes]
        expected = self._value_shares[:, None] * data.tensor(both.sum(axis=1))
        lifts = ((dense(both @ data.catalog.has) + 0.5) / (expected + 0.5)).log()
        lift = data.sum_over_own_values.of_columns(lifts)

        cells = items * len(users) + rows
        of_item, of_user = self._of_items[items], self._of_users[data.tensor(users)[rows]]
        features = [
            *((vote.take(cells) * 3000).log1p() / 2 for vote in votes),
            *(3 * side.take(cells) for side in likeness),
            lift.take(cells) / of_item[..., 2].clamp(min=1),
            lift.take(cells).asinh() / 2,
            5 * dense(both).take(cells),
            *of_item.log1p().unbind(-1),
            *(of_user.log1p() / 2).unbind(-1),
        ]
        return torch.stack(features, dim=-1)
