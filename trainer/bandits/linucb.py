"""LinUCB (Li et al., 2010): play the arm whose linear reward has the highest upper bound."""

import torch
from torch import Tensor

from trainer.bandits.arms import Arms, Ask, Bandit, Offer
from trainer.bandits.schedules import USUAL, Schedule


class Ridge:
    """A ridge regression for each user, updated one observation at a time.

    Keeps the inverse of `penalty` I + `weight` Σ x xᵀ, and `weight` Σ r x.
    """

    def __init__(self, users: int, like: Tensor, penalty: float = 1, weight: float = 1) -> None:
        """`like` is a table of vectors, for their width and device."""
        width, self.weight = like.shape[1], weight
        self.inverse = (torch.eye(width).to(like) / penalty).repeat(users, 1, 1)
        self.totals = like.new_zeros(users, width)

    def add(self, vectors: Tensor, rewards: Tensor) -> None:
        solved = self.solve(vectors)
        scale = (1 / self.weight + (solved * vectors).sum(1, keepdim=True)).rsqrt()
        step = solved * scale  # Sherman and Morrison's update, kept exactly symmetric
        self.inverse.addcmul_(step[:, :, None], step[:, None], value=-1)
        self.totals += self.weight * rewards[:, None] * vectors

    def solve(self, vectors: Tensor) -> Tensor:
        """The inverse times each user's vector [users, dimensions]."""
        return (vectors[:, None] @ self.inverse)[:, 0]

    def squared_norms(self, vectors: Tensor) -> Tensor:
        """[users or none, count, dimensions] -> [users, count], measured by the inverse."""
        return ((vectors @ self.inverse) * vectors).sum(-1).clamp(min=0)


class LinUCB(Bandit):
    def __init__(self, arms: Arms, users: int, alpha: float = 0.5) -> None:
        self.ridge, self.alpha = Ridge(users, arms.vectors), alpha

    def choose(self, offer: Offer) -> Tensor:
        taste = self.ridge.solve(self.ridge.totals)
        means = (offer.vectors * taste[:, None]).sum(2)
        return (means + self.alpha * self.ridge.squared_norms(offer.vectors).sqrt()).argmax(1)

    def learn(self, vectors: Tensor, rewards: Tensor) -> None:
        self.ridge.add(vectors, rewards)


class ArmCon(LinUCB):
    """Arm-Con: LinUCB that spends ConUCB's questions on further arms."""

    def __init__(
        self, arms: Arms, users: int, alpha: float = 0.5, schedule: Schedule = USUAL
    ) -> None:
        super().__init__(arms, users, alpha)
        self.schedule = schedule

    def converse(self, offer: Offer, ask: Ask) -> None:
        for _ in range(self.schedule.due(offer.round)):
            vectors = offer.vectors_at(self.choose(offer))
            self.learn(vectors, ask(vectors))
