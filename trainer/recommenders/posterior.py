"""A calibrated posterior over all items: a personal prior times each answer's likelihood."""

import copy
from typing import Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional

from trainer.core.game import Audience
from trainer.core.tensors import ANONYMOUS, DatasetTensors
from trainer.data.dataset import Pairs, Split
from trainer.fitting import Schedule, descend, fit_to_plateau
from trainer.recommenders.base import Recommender
from trainer.recommenders.beliefs import RecommenderData
from trainer.recommenders.likelihood import AnswerLikelihood
from trainer.recommenders.prior import PersonalPrior
from trainer.trackers.base import Belief

NEWCOMER_SHARE = 0.25  # of training examples: the user is anonymous, or names a few items
MOST_NAMED = 5
ANSWERS_TRAINED_ON = 3


class PosteriorRecommender(Recommender):
    reads_history = True

    def __init__(self, data: DatasetTensors) -> None:
        super().__init__(data)
        self.prior, self.likelihood = PersonalPrior(data), AnswerLikelihood(data)

    def profile(self, audience: Audience) -> Tensor:
        histories = self.data.history[audience.users]
        rows = [row for row, items in enumerate(audience.liked) for _ in set(items)]
        if rows:
            items = [item for items in audience.liked for item in set(items)]
            top_ratings = np.full(len(rows), self.data.history.data.max())
            named = sparse.csr_array((top_ratings, (rows, items)), shape=histories.shape)
            histories = histories.maximum(named)
        return self.prior(histories)

    def scores(self, profile: Tensor, belief: Belief) -> Tensor:
        return profile + self.likelihood(belief)

    def scores_after(self, profile: Tensor, belief: Belief, asked: Tensor) -> Tensor:
        return profile + self.likelihood(belief, volunteered=~asked)

    def for_people(self) -> Self:
        other = copy.deepcopy(self, {id(self.data): self.data})
        other.likelihood.speaks_to_people = True
        return other

    def fit(self, training: RecommenderData) -> None:
        """The prior has seen every train pair, so the few blending weights are fitted on dev."""
        self.prior.factorize(training.liked)
        dev, rng = training.game.targets(Split.DEV), training.rng
        liked = self.data.interactions(training.liked)
        batch = int(np.clip(2**20 // self.data.n_items, 48, 256))

        def surprise(pairs: Pairs, rng: np.random.Generator) -> Tensor:
            """The mean negative log chance of the targets, after an opening and after answers."""
            users = training.game.users(pairs, rng)
            turns = min(ANSWERS_TRAINED_ON, self.data.n_facets)
            first, *_, last = 2 * list(training.game.beliefs_of(users, turns))
            profile = self.profile(_with_newcomers(pairs, liked, rng))
            targets = self.data.tensor(pairs.items)
            asked = functional.one_hot(users.opening_facets, self.data.n_facets) == 0
            losses = [
                functional.cross_entropy(self.scores_after(profile, belief, asked), targets)
                for belief in (first, last)
            ]
            return torch.stack(losses).mean()

        def loss() -> Tensor:
            pull = torch.stack([weights.square().sum() for weights in self.parameters()]).sum()
            return surprise(dev[rng.integers(len(dev), size=batch)], rng) + pull / (len(dev) + 100)

        def dev_score() -> float:
            fixed, pairs = np.random.default_rng(0), training.dev[: 8 * batch]
            parts = [pairs[start : start + batch] for start in range(0, len(pairs), batch)]
            return -torch.stack([surprise(part, fixed) for part in parts]).mean().item()

        optimizer = torch.optim.Adam(self.parameters(), 0.05)
        schedule = Schedule(40, 3, 1, 2, 0.005) if training.quick else Schedule(80, 8, 1, 2, 0.003)
        train_round = descend(optimizer, loss, schedule.steps)
        fit_to_plateau(
            "Recommender", self, optimizer, train_round, dev_score, schedule, training.progress
        )


def _with_newcomers(pairs: Pairs, liked: sparse.csr_array, rng: np.random.Generator) -> Audience:
    """The pairs' users, some of whom give no id and name up to a few of their likings."""
    is_new = rng.random(len(pairs)) < NEWCOMER_SHARE
    named: list[list[int]] = [[] for _ in is_new]
    for row in np.flatnonzero(is_new):
        own = liked.indices[liked.indptr[pairs.users[row]] : liked.indptr[pairs.users[row] + 1]]
        named[row] = rng.permutation(own)[: max(0, rng.integers(-2, MOST_NAMED + 1))].tolist()
    return Audience(np.where(is_new, ANONYMOUS, pairs.users), named)
