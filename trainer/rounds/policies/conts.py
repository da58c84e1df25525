"""ConTS's choice: play the best arm, be it a value or an item."""

from collections.abc import Callable

import torch
from torch import Tensor

from trainer.core.tensors import DatasetTensors
from trainer.policies.base import Preferences, Situation
from trainer.policies.coaching import Coach
from trainer.rounds.policies.base import LearningPolicy
from trainer.rounds.policies.rules import ask_or_list, if_useful, value_shares
from trainer.rounds.state import Rounds

HEAD_STARTS = (-8, -2, 0, 2, 4, 8, 16, 64)


class BestArm(LearningPolicy):
    """Pairwise training leaves items and values on no common scale, so dev sets the offset."""

    head_start: Tensor

    def __init__(self, data: DatasetTensors, preferences: Callable[[Rounds], Tensor]) -> None:
        super().__init__(data)
        self.preferences = preferences
        self.register_buffer("head_start", torch.tensor(0.0))

    def forward(self, situation: Situation[Rounds]) -> Preferences:
        rounds = situation.belief
        shares = value_shares(self.data, rounds.candidates.float(), situation.askable)
        best = self.preferences(rounds).where(if_useful(shares) > 0, -torch.inf).topk(1)
        lists = best.values[:, 0] + self.head_start <= situation.scores.amax(1)
        return ask_or_list(best.indices, lists | (rounds.size <= rounds.list_length))

    def fit(self, coach: Coach) -> None:
        coach.tune("Values' head start", self.head_start, HEAD_STARTS)
