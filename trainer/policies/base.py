"""What a policy sees, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic

from torch import Tensor, nn
from typing_extensions import TypeVar

from trainer.core.tensors import DatasetTensors
from trainer.trackers.base import Belief

Heard = TypeVar("Heard", default=Belief)  # in the multi-round protocol, `Rounds`


@dataclass(frozen=True)
class Situation(Generic[Heard]):
    """All that an agent knows of a batch of dialogues. The targets are not part of it."""

    belief: Heard
    recommend: Callable[[Tensor | slice], Tensor]  # some dialogues -> their scores of all items
    askable: Tensor  # [dialogues, questions]: neither asked yet nor known
    turn: int  # how many actions the agent has taken

    @cached_property
    def scores(self) -> Tensor:
        """[dialogues, items]: the dearest part of a turn, which not every policy needs."""
        return self.recommend(slice(None))

    def scores_of(self, rows: Tensor) -> Tensor:
        return self.scores[rows] if "scores" in vars(self) else self.recommend(rows)


@dataclass(frozen=True)
class Preferences:
    logits: Tensor  # [dialogues, questions + 1]: ask each question or, last, recommend
    value: Tensor | None = None  # [dialogues]: a critic's estimate of the return
    questions: Tensor | None = None  # [dialogues, few]: those that `logits` is about, if not all


class Policy(nn.Module, ABC, Generic[Heard]):
    def __init__(self, data: DatasetTensors) -> None:
        super().__init__()
        self.data = data

    @abstractmethod
    def forward(self, situation: Situation[Heard]) -> Preferences: ...
