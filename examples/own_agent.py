"""An agent of one's own: python -m trainer train DATASET --agent own_agent:Confident --out RUN"""

from typing import ClassVar

import torch

from trainer.agents.facets.base import FacetAgent, FacetConfig
from trainer.core.tensors import DatasetTensors
from trainer.policies.base import Policy, Preferences, Situation
from trainer.policies.training import PolicyTrainer
from trainer.recommenders.base import Recommender
from trainer.recommenders.posterior import PosteriorRecommender


class ConfidentConfig(FacetConfig):
    looked_at: int = 10  # items at the top of a list


class AskUntilSure(Policy):
    """Lists once the top items hold enough of the chance. Until then, asks what tells most."""

    def __init__(self, data: DatasetTensors, looked_at: int) -> None:
        super().__init__(data)
        self.looked_at = looked_at
        self.register_buffer("enough", torch.tensor(0.5))  # stored with the run

    def forward(self, situation: Situation) -> Preferences:
        chances = situation.scores.softmax(1)  # [dialogues, items]
        entropy = self.data.entropy_by_facet(self.data.answer_chances(chances))
        is_sure = chances.topk(self.looked_at).values.sum(1, keepdim=True) > self.enough
        return Preferences(torch.cat([entropy, torch.where(is_sure, 99, -99)], dim=1))


class Confident(FacetAgent[ConfidentConfig]):
    Config = ConfidentConfig
    recommender_class: ClassVar[type[Recommender]] = PosteriorRecommender

    @classmethod
    def make_policy(cls, recommender: Recommender, config: ConfidentConfig) -> Policy:
        return AskUntilSure(recommender.data, config.looked_at)

    def fit_policy(self, trainer: PolicyTrainer) -> None:
        trainer.tune("Threshold", self.policy.get_buffer("enough"), [0.2, 0.5, 0.8])
