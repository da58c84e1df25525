"""The default agent: a posterior over all items, and a policy that sees a summary of it."""

from dataclasses import replace

import numpy as np

from trainer.agents.facets.reinforced import NetworkConfig, ReinforcedAgent
from trainer.core.tensors import DatasetTensors
from trainer.policies.base import Policy
from trainer.policies.network import PolicyNetwork, StateName
from trainer.policies.training import PolicyTrainer
from trainer.recommenders.base import Recommender
from trainer.recommenders.posterior import PosteriorRecommender

ROOMY = 24_000  # items


class PosteriorConfig(NetworkConfig):
    policy: StateName = "compact"


class Posterior(ReinforcedAgent[PosteriorConfig]):
    Config = PosteriorConfig

    @classmethod
    def build(cls, data: DatasetTensors, config: PosteriorConfig) -> tuple[Recommender, Policy]:
        return PosteriorRecommender(data), PolicyNetwork(data, config.policy)

    def fit_policy(self, trainer: PolicyTrainer) -> None:
        if self.config.policy == "compact":  # its few weights need no more as a catalog grows
            effort = float(np.clip(ROOMY / trainer.game.data.n_items, 1 / 8, 1))
            trainer = replace(trainer, effort=effort)
        super().fit_policy(trainer)
