"""What every recommender does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn

from trainer.core.tensors import ANONYMOUS, DatasetTensors
from trainer.data.ontology import Indices
from trainer.trackers.base import Belief

if TYPE_CHECKING:
    from trainer.recommenders.lesson import RecommenderLesson

FACTORS = 64  # of user and item embeddings, as in section 5.3.3


@dataclass(frozen=True)
class Audience:
    """Whom a batch of dialogues is with."""

    users: Indices  # [dialogues]: user indices, or ANONYMOUS
    liked: Sequence[Sequence[int]] = ()  # for each dialogue, items that its user named
    fold: int | None = None  # the part of dev that the targets come from: not to be remembered


class Recommender(nn.Module, ABC):
    # A model that reads a user's train ratings as input has seen every train target, so its
    # agent's policy must practise on other pairs.
    reads_history = False

    def __init__(self, data: DatasetTensors) -> None:
        super().__init__()
        self.data = data

    @abstractmethod
    def fit(self, lesson: "RecommenderLesson") -> None: ...

    @abstractmethod
    def profile(self, audience: Audience) -> Tensor:
        """[dialogues, ...]: whatever is known before a word is said."""

    @abstractmethod
    def scores(self, profile: Tensor, belief: Belief) -> Tensor:
        """[dialogues, items]: higher is better, and -inf is never listed."""

    def scores_after(self, profile: Tensor, belief: Belief, asked: Tensor) -> Tensor:
        """The same, for a model that cares which facets [dialogues, facets] were asked about."""
        return self.scores(profile, belief)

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


def zero_if_absent(module: nn.Module, *names: str) -> None:
    """Let stored weights lack these, as a run from before they existed does. Zero is neutral."""
    module.register_load_state_dict_pre_hook(partial(_fill_in, names))


def _fill_in(names: Sequence[str], module: nn.Module, stored: Any, prefix: str, *_: Any) -> None:
    for name in names:
        stored.setdefault(prefix + name, torch.zeros_like(getattr(module, name)))
