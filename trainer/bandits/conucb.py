"""ConUCB (Zhang et al., 2020): answers about key terms give a prior for the arms' regression."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from trainer.bandits.arms import Arms, Ask, Bandit, Offer
from trainer.bandits.linucb import Ridge
from trainer.bandits.schedules import USUAL, Schedule


@dataclass(frozen=True)
class Uncertainty:
    """What ConUCB does not know when it picks a question."""

    arms: Arms
    offer: Offer
    solved: Tensor  # [users, offered, dimensions]: X M⁻¹
    terms: Ridge  # N
    rng: torch.Generator

    @property
    def variances(self) -> Tensor:
        """[users, offered, 1]: the part of each arm's uncertainty that key terms can remove."""
        return self.terms.squared_norms(self.solved)[..., None]

    @property
    def reductions(self) -> Tensor:
        """[users, offered, terms]: how much of that each term's answer would remove."""
        vectors = self.arms.terms
        products = self.solved @ self.terms.inverse @ vectors.T
        return products.square_().div_(1 + self.terms.squared_norms(vectors)[:, None])

    def over_own_arms(self, figures: Tensor) -> Tensor:
        """Each term's weighted mean of `figures` over its offered arms; 0 if it has none."""
        offered = self.offer.arms
        rows = self.arms.weights[offered.flatten().cpu().numpy()].toarray()
        weights = torch.from_numpy(rows).to(figures).unflatten(0, offered.shape)
        return (weights * figures).sum(1) / weights.sum(1).clamp(min=1e-9)


TermChoice = Callable[[Uncertainty], Tensor]  # -> each key term's worth [users, terms]


def least_error(uncertainty: Uncertainty) -> Tensor:
    """ConUCB's own: cut the expected squared error of all offered arms' rewards most."""
    return uncertainty.reductions.sum(1)


def at_random(uncertainty: Uncertainty) -> Tensor:
    """Var-RS."""
    shape = len(uncertainty.solved), len(uncertainty.arms.terms)
    return torch.rand(shape, generator=uncertainty.rng, device=uncertainty.rng.device)


def most_uncertain(uncertainty: Uncertainty) -> Tensor:
    """Var-MRC: the term whose own offered arms are least certain."""
    return uncertainty.over_own_arms(uncertainty.variances)


def most_narrowing(uncertainty: Uncertainty) -> Tensor:
    """Var-LCR: the term that narrows the bounds of its own offered arms most."""
    before = uncertainty.variances
    after = (before - uncertainty.reductions).clamp_(min=0)
    return uncertainty.over_own_arms(before.sqrt() - after.sqrt_())


class ConUCB(Bandit):
    def __init__(
        self,
        arms: Arms,
        users: int,
        alpha: float = 0.25,
        schedule: Schedule = USUAL,
        term_choice: TermChoice = least_error,
        term_alpha: float | None = None,  # by default, as `alpha`
        balance: float = 0.5,  # lambda: the arms' share, against the key terms'
        seed: int = 0,
    ) -> None:
        self.arms, self.schedule, self.term_choice = arms, schedule, term_choice
        self.alpha, self.term_alpha = alpha, alpha if term_alpha is None else term_alpha
        self.balance = balance
        self.played = Ridge(users, arms.vectors, penalty=1 - balance, weight=balance)  # M
        self.asked = Ridge(users, arms.vectors)  # N
        self.rng = torch.Generator(arms.vectors.device).manual_seed(seed)

    def converse(self, offer: Offer, ask: Ask) -> None:
        for _ in range(self.schedule.due(offer.round)):
            solved = offer.vectors @ self.played.inverse
            worth = self.term_choice(Uncertainty(self.arms, offer, solved, self.asked, self.rng))
            vectors = self.arms.terms[worth.argmax(1)]
            self.asked.add(vectors, ask(vectors))

    def choose(self, offer: Offer) -> Tensor:
        solved, rest = offer.vectors @ self.played.inverse, 1 - self.balance
        totals = self.played.totals + rest * self.asked.solve(self.asked.totals)
        means = (solved * totals[:, None]).sum(2)
        arm_width = (solved * offer.vectors).sum(2).clamp(min=0).sqrt()
        term_width = self.asked.squared_norms(solved).sqrt()
        widths = self.balance * self.alpha * arm_width + rest * self.term_alpha * term_width
        return (means + widths).argmax(1)

    def learn(self, vectors: Tensor, rewards: Tensor) -> None:
        self.played.add(vectors, rewards)
