"""What every recommender does."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn

from trainer.core.game import Audience
from trainer.core.tensors import ANONYMOUS, DatasetTensors
from trainer.data.ontology import Indices
from trainer.trackers.base import Belief

if TYPE_CHECKING:
    from trainer.recommenders.beliefs import RecommenderData

FACTORS = 64  # of user and item embeddings, as in section 5.3.3


class Recommender(nn.Module, ABC):
    # A model that reads a user's train ratings as input has seen every train target, so its
    # agent's policy must practise on other pairs.
    reads_history = False

    def __init__(self, data: DatasetTensors) -> None:
        super().__init__()
        self.data = data

    @abstractmethod
    def fit(self, training: "RecommenderData") -> None: ...

    @abstractmethod
    def profile(self, audience: Audience) -> Tensor:
        """[dialogues, ...]: whatever is known before a word is said."""

    @abstractmethod
    def scores(self, profile: Tensor, belief: Belief) -> Tensor:
        """[dialogues, items]: higher is better, and -inf is never listed."""

    def scores_after(self, profile: Tensor, belief: Belief, asked: Tensor) -> Tensor:
        """The same, for a model that cares which facets [dialogues, facets] were asked about."""
        return self.scores(profile, belief)

    @torch.no_grad()
    def prior_scores(self, users: Indices) -> Tensor:
        """[users, items], before a word is said."""
        data = self.data
        widths = data.n_values, data.n_facets, data.n_facets, data.n_values
        nothing = Belief(*(torch.zeros(len(users), each, device=data.device) for each in widths))
        return self.scores(self.profile(Audience(users)), nothing)

    def for_people(self) -> "Recommender":
        """This recommender, without what holds only for simulated users."""
        return self


def embedding(count: int, width: int = FACTORS) -> nn.Parameter:
    return nn.Parameter(0.03 * torch.randn(count, width))


def user_rows(table: Tensor, users: Indices) -> Tensor:
    """Each user's row of `table`; the mean row for someone unknown."""
    rows = table[torch.as_tensor(users, device=table.device)]
    unknown = np.flatnonzero(users == ANONYMOUS)
    if len(unknown):
        rows[torch.as_tensor(unknown)] = table.mean(0)
    return rows
