"""Matrix factorization, which ignores the dialogue, under three ranking losses."""

from abc import abstractmethod

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from trainer.core.game import Audience
from trainer.core.tensors import DatasetTensors
from trainer.recommenders.base import Recommender, embedding, user_rows
from trainer.recommenders.beliefs import RecommenderData
from trainer.recommenders.training import BATCH
from trainer.trackers.base import Belief


class Factorization(Recommender):
    stage: str

    def __init__(self, data: DatasetTensors) -> None:
        super().__init__(data)
        self.users, self.items = embedding(data.n_users), embedding(data.n_items)
        self.item_bias = nn.Parameter(torch.zeros(data.n_items))

    def profile(self, audience: Audience) -> Tensor:
        return user_rows(self.users, audience.users)

    def scores(self, profile: Tensor, belief: Belief | None = None) -> Tensor:
        return torch.addmm(self.item_bias, profile, self.items.T)

    def list_scores(self, users: Tensor, items: Tensor) -> Tensor:
        """Users [lists] and items [lists, length] -> scores [lists, length]."""
        products = (
            functional.embedding(items, self.items) * self.users.index_select(0, users)[:, None]
        )
        return products.sum(2) + functional.embedding(items, self.item_bias[:, None])[..., 0]

    @abstractmethod
    def loss(self, training: RecommenderData) -> Tensor: ...

    def fit(self, training: RecommenderData) -> None:
        def dev_mrr() -> float:
            return training.dev_mrr(
                lambda pairs, _: self.scores(self.profile(Audience(pairs.users)))
            )

        training.train(
            self.stage, self, lambda: self.loss(training), dev_mrr, 0.01, (0.5, 0.1, 1.5)
        )

    def _liked_against_negatives(self, training: RecommenderData) -> Tensor:
        pairs = training.draw(training.liked)
        return self.list_scores(self.data.tensor(pairs.users), training.with_negatives(pairs.items))


class TopOne(Factorization):
    """Equation 5.3: the liked item should be the top one of itself and some negatives."""

    stage = "User and item embeddings"

    def loss(self, training: RecommenderData) -> Tensor:
        return -self._liked_against_negatives(training).log_softmax(1)[:, 0].mean()


class Bpr(Factorization):
    """Equation 5.12: the liked item should beat each negative."""

    stage = "BPR-MF"

    def loss(self, training: RecommenderData) -> Tensor:
        return bpr_loss(self._liked_against_negatives(training))


class ListRank(Factorization):
    """ListRank-MF: match the top-one probabilities of a list of a user's ratings.

    Half of each list is unrated items, taken as rated 0. Without them the model orders only what
    a user has rated, and ranks the whole catalog far worse.
    """

    stage = "ListRank-MF"
    length = 8

    def loss(self, training: RecommenderData) -> Tensor:
        history, rng = self.data.history, training.rng
        users = training.draw(training.rated).users[: BATCH // 2]
        shape = len(users), self.length
        places = rng.integers(history.indptr[users, None], history.indptr[users + 1, None], shape)
        items = np.hstack([history.indices[places], rng.integers(self.data.n_items, size=shape)])
        ratings = np.hstack([5 * history.data[places] / history.data.max(), np.zeros(shape)])
        scores = self.list_scores(self.data.tensor(users), self.data.tensor(items))
        return top_one_cross_entropy(scores, self.data.tensor(ratings).float())


def bpr_loss(scores: Tensor) -> Tensor:
    """From scores [lists, 1 + negatives], with the liked item's first."""
    return -functional.logsigmoid(scores[:, :1] - scores[:, 1:]).mean()


def top_one_cross_entropy(scores: Tensor, ratings: Tensor) -> Tensor:
    """The logistic function keeps predictions on the ratings' scale of 0 to 5."""
    return functional.cross_entropy(5 * scores.sigmoid(), ratings.softmax(1))
