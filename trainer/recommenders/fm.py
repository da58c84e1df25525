"""The factorization machine of section 4.2.2, over a user, an item and a belief."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from trainer.core.game import Audience
from trainer.core.tensors import DatasetTensors
from trainer.data.dataset import Pairs
from trainer.recommenders.base import Recommender, embedding, user_rows
from trainer.recommenders.beliefs import RecommenderData, SparseBeliefs
from trainer.recommenders.candidates import candidates
from trainer.trackers.base import Belief


class FactorizationMachine(Recommender):
    """Predicts ratings. Column 0 of each table is the linear weight, and the rest are factors."""

    def __init__(self, data: DatasetTensors) -> None:
        super().__init__(data)
        self.offset = nn.Parameter(torch.zeros(()))
        self.users, self.items, self.values = (
            embedding(count, 65) for count in (data.n_users, data.n_items, data.n_values)
        )

    def profile(self, audience: Audience) -> Tensor:
        return user_rows(self.users, audience.users)

    def scores(self, profile: Tensor, belief: Belief) -> Tensor:
        """Re-ranks the candidates that the belief retrieves."""
        scores = self._item_terms(profile + belief.values @ self.values)
        return scores.masked_fill_(~candidates(self.data, belief), -torch.inf)

    def _item_terms(self, context: Tensor) -> Tensor:
        """The terms of equation 4.7 that involve the item, which alone decide a ranking."""
        return torch.addmm(self.items[:, 0], context[:, 1:], self.items[:, 1:].T)

    def predict(self, users: Tensor, items: Tensor, beliefs: SparseBeliefs) -> Tensor:
        """Equation 4.7 for users [pairs], their beliefs and items [pairs, length]."""
        user, item = self.users.index_select(0, users), functional.embedding(items, self.items)
        context = user + beliefs.times(self.values)
        # The pairs within the context: half of the squared sum, less the summed squares.
        squared = SparseBeliefs(beliefs.values, beliefs.weights**2)
        squares = squared.times(self.values[:, 1:].square().sum(1, keepdim=True))[:, 0]
        within = (context[:, 1:].square().sum(1) - user[:, 1:].square().sum(1) - squares) / 2
        with_item = item[..., 0] + (item[..., 1:] * context[:, None, 1:]).sum(2)
        return (self.offset + context[:, 0] + within)[:, None] + with_item

    def _beliefs(self, training: RecommenderData, pairs: Pairs) -> SparseBeliefs:
        return training.beliefs_about(pairs.items)

    def fit(self, training: RecommenderData) -> None:
        """Squared error on ratings; without any, on 1 for a pair and 0 for sampled negatives."""
        tensor = self.data.tensor
        mean = float(np.nanmean(training.rated.ratings)) if training.has_ratings else 0
        dev_beliefs = self._beliefs(training, training.dev)

        def loss() -> Tensor:
            pairs = training.draw(training.rated)
            if training.has_ratings:
                items, wanted = (
                    tensor(pairs.items)[:, None],
                    tensor(pairs.ratings - mean).nan_to_num()[:, None],
                )
            else:
                items = training.with_negatives(pairs.items)
                wanted = torch.zeros_like(items, dtype=torch.float32)
                wanted[:, 0] = 1
            predicted = self.predict(tensor(pairs.users), items, self._beliefs(training, pairs))
            return functional.mse_loss(predicted, wanted)

        def dev_scores(pairs: Pairs, rows: slice) -> Tensor:
            return self._item_terms(
                self.users[tensor(pairs.users)] + dev_beliefs[rows].times(self.values)
            )

        # It is used to rank, so its checkpoint is the one that ranks best.
        training.train(
            "Factorization machine",
            self,
            loss,
            lambda: training.dev_mrr(dev_scores),
            0.003,
            [0.1, 1.0],
        )


class PlainFactorizationMachine(FactorizationMachine):
    """Table 5.1's baseline: a user and an item alone, ranking the whole catalog."""

    def scores(self, profile: Tensor, belief: Belief) -> Tensor:
        return self._item_terms(profile)

    def _beliefs(self, training: RecommenderData, pairs: Pairs) -> SparseBeliefs:
        nothing = self.offset.new_zeros(len(pairs), 1)
        return SparseBeliefs(nothing.long(), nothing)
