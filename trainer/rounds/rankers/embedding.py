"""Rankers that score items and values by their products with one query vector."""

from abc import abstractmethod
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from trainer.core.game import Audience
from trainer.core.tensors import DatasetTensors
from trainer.data.ontology import Indices
from trainer.recommenders.base import embedding
from trainer.rounds.rankers.base import Ranker
from trainer.rounds.rankers.training import Moments, RankerData
from trainer.rounds.state import YES, Rounds, Transcript


class Tables(NamedTuple):
    users: Tensor
    items: Tensor
    values: Tensor


class EmbeddingRanker(Ranker):
    """Trained on pairs: a target must beat a negative. Of several drawn, the hardest counts."""

    stage: str
    batch, rate = 4096, 0.03
    decays: tuple[float, ...] = (0.1, 0.02)  # the better on dev is kept
    item_negatives = 1  # from all items
    candidate_negatives = 1  # from the candidates of the moment
    value_negatives = 1

    def __init__(self, data: DatasetTensors) -> None:
        super().__init__(data)
        self.users, self.items, self.values = map(
            embedding, (data.n_users, data.n_items, data.n_values)
        )
        self._has_history = np.diff(data.history.indptr) > 0

    def tables(self) -> Tables:
        return Tables(self.users, self.items, self.values)

    @abstractmethod
    def query(self, user: Tensor, heard: Transcript, tables: Tables) -> Tensor: ...

    def profile(self, audience: Audience) -> Tensor:
        return self.user_vectors(audience.users)

    def user_vectors(self, users: Indices) -> Tensor:
        """Someone without a train pair gets the mean of the others."""
        table, tensor = self.tables().users, self.data.tensor
        mean = table[tensor(self._has_history[:-1])].mean(0)
        return table[tensor(users)].where(tensor(self._has_history[users, None]), mean)

    def scores(self, rounds: Rounds) -> Tensor:
        tables = self.tables()
        return self.query(rounds.profile, rounds, tables) @ tables.items.T

    def preferences(self, rounds: Rounds) -> Tensor:
        """[dialogues, values]: how much each user is thought to want each value."""
        tables = self.tables()
        return self.query(rounds.profile, rounds, tables) @ tables.values.T

    def fit(self, training: RankerData) -> None:
        def dev_scores(users: Indices, moments: Moments) -> Tensor:
            tables = self.tables()
            return self.query(self.user_vectors(users), moments, tables) @ tables.items.T

        loss, dev_score = partial(self.loss, training), partial(training.dev_hits, dev_scores)
        training.train(self.stage, self, loss, dev_score, self.rate, self.decays)

    def loss(self, training: RankerData) -> Tensor:
        data, rng, tables = self.data, training.rng, self.tables()
        pairs = training.draw(training.liked, self.batch)
        moments, targets = training.moments_about(pairs.items), data.tensor(pairs.items)
        query = self.query(tables.users.index_select(0, data.tensor(pairs.users)), moments, tables)

        anything = data.tensor(rng.integers(data.n_items, size=(len(pairs), self.item_negatives)))
        rivals = moments.rivals[:, torch.randperm(moments.rivals.shape[1])]
        losses = [
            _pairwise(query, tables.items, targets, items, training.untouched(pairs.users, items))
            for items in (anything, rivals[:, : self.candidate_negatives])
            if items.numel()
        ]
        if self.value_negatives:
            own = data.tensor(data.catalog.pick_any_value(pairs.items, rng.random(len(pairs))))
            revealed = ((moments.values == own[:, None]) & (moments.outcomes == YES)).any(1)
            others = rng.integers(data.n_values, size=(len(pairs), self.value_negatives))
            lacking = ~data.has(targets[:, None], data.tensor(others))
            usable = lacking & (~revealed & (own >= 0))[:, None]
            losses.append(
                _pairwise(query, tables.values, own.clamp(min=0), data.tensor(others), usable)
            )
        return torch.stack(losses).sum()


def _pairwise(query: Tensor, table: Tensor, good: Tensor, bad: Tensor, usable: Tensor) -> Tensor:
    """-log sigmoid of the margin between each `good` row and the hardest `usable` one of `bad`."""
    if bad.shape[1] > 1:
        with torch.no_grad():
            scores = (table[bad] @ query[..., None])[..., 0].where(usable, -torch.inf)
        bad = bad.gather(1, scores.argmax(1, keepdim=True))
    margins = (query * (table.index_select(0, good) - table.index_select(0, bad[:, 0]))).sum(1)
    return -(functional.logsigmoid(margins) * usable.any(1)).mean()
