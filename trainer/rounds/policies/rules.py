"""Policies that learn nothing: Abs Greedy and Max Entropy."""

import torch
from torch import Tensor

from trainer.core.tensors import DatasetTensors
from trainer.policies.base import Policy, Preferences, Situation
from trainer.rounds.state import Rounds

CERTAIN = 1e-5  # a share this near to 0 or 1 splits nothing
PROBING_LISTS = 0.2  # the share of a `Prober`'s actions


def value_shares(data: DatasetTensors, weights: Tensor, askable: Tensor) -> Tensor:
    """[dialogues, values]: the share of `weights` [dialogues, items] that has each askable one."""
    total = weights.sum(1, keepdim=True).clamp(min=1e-30)
    return data.sum_over_items(weights).div_(total).mul_(askable)


def if_useful(shares: Tensor) -> Tensor:
    """0 for a value that all of the weight has, as for one that none has."""
    return shares.where((shares - 0.5).abs() < 0.5 - CERTAIN, 0)


def even_splits(
    data: DatasetTensors, weights: Tensor, askable: Tensor, count: int = 1
) -> tuple[Tensor, Tensor]:
    """The `count` askable values that split `weights` [dialogues, items] most evenly.

    Returns them [dialogues, count], and the share of the weight that each has: 0 if it is useless.
    """
    shares = value_shares(data, weights, askable)
    values = (shares - 0.5).abs_().topk(min(count, data.n_values), largest=False).indices
    return values, if_useful(shares.gather(1, values))


def ask_or_list(questions: Tensor, lists: Tensor) -> Preferences:
    """Each dialogue asks its question [dialogues, 1], unless `lists` is True for it."""
    return Preferences(torch.stack([~lists, lists], dim=1).log(), questions=questions)


class AlwaysList(Policy[Rounds]):
    """Abs Greedy's."""

    def forward(self, situation: Situation[Rounds]) -> Preferences:
        users = situation.belief.users
        return ask_or_list(torch.zeros_like(users)[:, None], torch.ones_like(users).bool())


class MaxEntropy(Policy[Rounds]):
    """Lists with the chance that a random list would succeed, or asks what splits best."""

    def list_chance(self, rounds: Rounds) -> Tensor | float:
        return rounds.list_length / rounds.size

    def forward(self, situation: Situation[Rounds]) -> Preferences:
        rounds = situation.belief
        question, share = even_splits(self.data, rounds.candidates.float(), situation.askable)
        tossed = torch.rand_like(share[:, 0]) < self.list_chance(rounds)
        return ask_or_list(question, tossed | (share[:, 0] == 0))


class Prober(MaxEntropy):
    """Makes the dialogues that embeddings train on: mostly questions, and some failed lists."""

    def list_chance(self, rounds: Rounds) -> float:
        return PROBING_LISTS
