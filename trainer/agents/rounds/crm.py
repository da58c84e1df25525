"""CRM as the multi-round benchmark has it: its network sees only the accepted values."""

import torch
from torch import Tensor

from trainer.agents.rounds.ear import ActionNetwork, Ear, EarConfig
from trainer.core.tensors import DatasetTensors
from trainer.policies.base import Situation
from trainer.rounds.rankers.embedding import EmbeddingRanker
from trainer.rounds.rankers.machines import PlainMachine
from trainer.rounds.state import YES, Rounds


class CrmNetwork(ActionNetwork):
    def __init__(self, data: DatasetTensors) -> None:
        super().__init__(data, data.n_values)

    def state(self, situation: Situation[Rounds]) -> Tensor:
        rounds = situation.belief
        accepted = torch.zeros(situation.askable.shape, device=self.data.device)
        said_yes = (rounds.outcomes == YES).float()
        return accepted.scatter_add_(1, rounds.values.clamp(min=0), said_yes)


class Crm(Ear):
    recommender_class = PlainMachine

    @classmethod
    def make_policy(cls, ranker: EmbeddingRanker, config: EarConfig) -> ActionNetwork:
        return CrmNetwork(ranker.data)
