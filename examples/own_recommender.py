"""A recommender of one's own: python -m trainer train DATASET --agent own_recommender:Tasteful"""

from own_agent import Confident, ConfidentConfig
from torch import Tensor

from trainer.core.game import Audience
from trainer.core.tensors import DatasetTensors
from trainer.recommenders.base import Recommender, embedding, user_rows
from trainer.recommenders.beliefs import RecommenderData
from trainer.recommenders.factorization import bpr_loss
from trainer.trackers.base import Belief


class TastefulConfig(ConfidentConfig):
    factors: int = 16


class Tastes(Recommender):
    """A user's taste for an item, and a bonus for each of its values that they asked for."""

    def __init__(self, data: DatasetTensors, factors: int) -> None:
        super().__init__(data)
        self.users, self.items = embedding(data.n_users, factors), embedding(data.n_items, factors)

    def profile(self, audience: Audience) -> Tensor:  # [dialogues, ...], before a word is said
        return user_rows(self.users, audience.users)

    def scores(self, profile: Tensor, belief: Belief) -> Tensor:  # [dialogues, items]
        return profile @ self.items.T + 5 * self.data.sum_over_own_values(belief.values)

    def fit(self, training: RecommenderData) -> None:
        def loss() -> Tensor:
            pairs = training.draw(training.liked)
            items = self.items[training.with_negatives(pairs.items)]  # the liked one comes first
            return bpr_loss((items * user_rows(self.users, pairs.users)[:, None]).sum(2))

        def dev_mrr() -> float:
            return training.dev_mrr(lambda dev, _: user_rows(self.users, dev.users) @ self.items.T)

        training.train("Tastes", self, loss, dev_mrr, rate=0.01, decays=[0.1])


class Tasteful(Confident):
    Config = TastefulConfig
    recommender_class = Tastes
