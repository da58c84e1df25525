"""What a policy sees, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from torch import Tensor, nn

from trainer.tensors import DatasetTensors
from trainer.trackers.base import Belief


@dataclass(frozen=True)
class Situation:
    """All that an agent knows of a batch of dialogues. The targets are not part of it."""

    belief: Belief
    recommend: Callable[[Tensor | slice], Tensor]  # some dialogues -> their scores of all items
    askable: Tensor  # [dialogues, facets]: neither asked yet nor known
    turn: int  # how many actions the agent has taken

    @cached_property
    def scores(self) -> Tensor:
        """[dialogues, items]: the dearest part of a turn, which not every policy needs."""
        return self.recommend(slice(None))

    def scores_of(self, rows: Tensor) -> Tensor:
        return self.scores[rows] if "scores" in vars(self) else self.recommend(rows)


@dataclass(frozen=True)
class Preferences:
    logits: Tensor  # [dialogues, facets + 1]: ask about each facet or, last, recommend
    value: Tensor | None = None  # [dialogues]: a critic's estimate of the return


class Policy(nn.Module, ABC):
    def __init__(self, data: DatasetTensors) -> None:
        super().__init__()
        self.data = data

    @abstractmethod
    def forward(self, situation: Situation) -> Preferences: ...
