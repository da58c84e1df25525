"""The probabilistic recommenders of section 5.2.2: personalized (PR) and not (NPR)."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from trainer.core.game import Audience
from trainer.core.tensors import DatasetTensors
from trainer.data.dataset import Pairs
from trainer.recommenders.base import Recommender, embedding, user_rows
from trainer.recommenders.beliefs import RecommenderData, SparseBeliefs
from trainer.recommenders.factorization import TopOne
from trainer.trackers.base import Belief

# Factors to try on dev, for each of three groups of learned weights.
RESCALINGS = {"across": (0.5, 0.25, 0.1, 0), "same": (1.5, 2, 3), "taste": (0.7, 1.5, 2, 3)}


class NonPersonalizedRecommender(Recommender):
    """Scores an item by `belief @ W @ item's values`."""

    def __init__(self, data: DatasetTensors) -> None:
        super().__init__(data)
        self.matching = nn.Parameter(torch.eye(data.n_values))  # W_f: a value matches itself
        self.blend = nn.Parameter(torch.tensor([1.0, 4.0]))  # w_c: of taste and of matching
        # Equation 5.5's softmax ignores a constant, but the sigmoids that train it need one.
        self.offset = nn.Parameter(torch.zeros(()))
        self.offset_by_value = nn.Parameter(torch.full((data.n_values, 1), -3.0))

    def profile(self, audience: Audience) -> Tensor:
        return self.blend.new_zeros(len(audience.users), 0)

    def scores(self, profile: Tensor, belief: Belief) -> Tensor:
        return self._scores(profile, belief.values @ self.matching)

    def _scores(self, profile: Tensor, query: Tensor) -> Tensor:
        return self.data.sum_over_own_values(self.blend[1] * query)

    def _taste(self, users: Tensor, items: Tensor) -> Tensor | float:
        return 0

    @cached_property
    def _own_values(self) -> tuple[Tensor, Tensor]:
        """Each item's value indices [items, most values], and 1 where they are not padding."""
        has = self.data.catalog.has
        counts = np.diff(has.indptr)
        places = np.arange(counts.max())
        values = has.indices.take(has.indptr[:-1, None] + places, mode="clip")
        return self.data.tensor(values).long(), self.data.tensor(places < counts[:, None]).float()

    def list_scores(self, users: Tensor, items: Tensor, beliefs: SparseBeliefs) -> Tensor:
        """Equation 5.5's exponent for users [pairs], their beliefs and items [pairs, length]."""
        values, present = (table[items] for table in self._own_values)
        matches = beliefs.times(self.matching).gather(1, values.flatten(1)).view_as(present)
        return self.blend[0] * self._taste(users, items) + self.blend[1] * (matches * present).sum(
            2
        )

    def fit(self, training: RecommenderData) -> None:
        def loss() -> Tensor:
            pairs = training.draw(training.liked)
            items = training.with_negatives(pairs.items, by_frequency=True)
            beliefs = training.beliefs_about(pairs.items)
            # Popular items are drawn more often as negatives. Unless that is taken off here, the
            # model learns to rank them lower than equation 5.5's probability would.
            sampling = training.log_negative_odds[items]
            scores = self.list_scores(self.data.tensor(pairs.users), items, beliefs)
            return negative_sampling_loss(
                scores - sampling + self.offset + beliefs.times(self.offset_by_value)
            )

        training.train("Recommender", self, loss, lambda: self._dev_mrr(training), 0.003, [0.02])
        self.rebalance(training)

    @torch.no_grad()
    def rebalance(self, training: RecommenderData) -> None:
        """Rescale taste, a value's match with itself, and matches across values, for MRR on dev.

        Five random negatives are easy to tell from a target. They leave W noisy, and too
        lenient with the near misses that a ranking of the whole catalog is full of.
        """
        taste, same = self.blend[0].item(), self.matching.diag().diag()
        across = self.matching - same

        def rescaled(factors: dict[str, float]) -> float:
            self.matching.copy_(factors["same"] * same + factors["across"] * across)
            self.blend[0] = factors["taste"] * taste
            return self._dev_mrr(training)

        best = dict.fromkeys(RESCALINGS, 1.0)
        for group in [*RESCALINGS] * 2:
            best = max((best | {group: factor} for factor in (1, *RESCALINGS[group])), key=rescaled)
        rescaled(best)

    def _dev_mrr(self, training: RecommenderData) -> float:
        def scores(pairs: Pairs, rows: slice) -> Tensor:
            query = training.dev_beliefs[rows].times(self.matching)
            return self._scores(self.profile(Audience(pairs.users)), query)

        return training.dev_mrr(scores)


class PersonalizedRecommender(NonPersonalizedRecommender):
    """Adds the product of a user's and an item's embeddings."""

    def __init__(self, data: DatasetTensors) -> None:
        super().__init__(data)
        self.users, self.items = embedding(data.n_users, 65), embedding(data.n_items, 65)

    def profile(self, audience: Audience) -> Tensor:
        return user_rows(self.users, audience.users)

    def _scores(self, profile: Tensor, query: Tensor) -> Tensor:
        return super()._scores(profile, query).addmm(self.blend[0] * profile, self.items.T)

    def _taste(self, users: Tensor, items: Tensor) -> Tensor:
        user = self.users.index_select(0, users)
        return (functional.embedding(items, self.items) * user[:, None]).sum(2)

    def fit(self, training: RecommenderData) -> None:
        pretrained = TopOne(self.data).to(self.data.device)
        pretrained.fit(training)
        # The pretrained item bias becomes one more factor.
        self.users.data = functional.pad(pretrained.users.data, (0, 1), value=1)
        self.items.data = torch.column_stack([pretrained.items.data, pretrained.item_bias.data])
        super().fit(training)


def negative_sampling_loss(scores: Tensor) -> Tensor:
    """Equation 5.6, from scores [pairs, 1 + negatives] with the target's first."""
    negatives = functional.logsigmoid(-scores[:, 1:]).sum(1)
    return -(functional.logsigmoid(scores[:, 0]) + negatives).mean()
