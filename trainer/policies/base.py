"""What a policy sees, and what it returns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from torch import Tensor, nn

from trainer.tensors import DatasetTensors
from trainer.trackers.base import Belief


@dataclass(frozen=True)
class Situation:
    """All that an agent knows of a batch of dialogues. The targets are not part of it."""

    belief: Belief
    scores: Tensor  # [dialogues, items], from the recommender
    askable: Tensor  # [dialogues, facets]: neither asked yet nor known
    turn: int  # how many actions the agent has taken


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
