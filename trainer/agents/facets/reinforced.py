"""What the facet agents with a policy network share: its state, and learning by reinforcement."""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from pydantic import PositiveFloat
from typing_extensions import TypeVar

from trainer.agents.facets.base import FacetAgent, FacetConfig
from trainer.fitting import Schedule, descend
from trainer.policies.a3c import asynchronous_rounds
from trainer.policies.network import PolicyNetwork, StateName
from trainer.policies.training import PolicyTrainer
from trainer.recommenders.base import Recommender

ROOMY = 24_000  # items


class NetworkConfig(FacetConfig):
    policy: StateName  # the state that the network sees
    learning_rate: PositiveFloat = 0.001


ConfigT = TypeVar("ConfigT", bound=NetworkConfig, default=Any)


class ReinforcedAgent(FacetAgent[ConfigT]):
    @classmethod
    def make_policy(cls, recommender: Recommender, config: ConfigT) -> PolicyNetwork:
        return PolicyNetwork(recommender.data, config.policy)

    def fit_policy(self, trainer: PolicyTrainer) -> None:
        if self.config.policy == "compact":  # its few weights need no more as a catalog grows
            trainer = replace(trainer, effort=min(1, max(1 / 8, ROOMY / trainer.game.data.n_items)))
        config, practice = self.config, trainer.practice()
        optimizer = torch.optim.RMSprop(self.policy.parameters(), config.learning_rate, eps=1e-6)
        rounds = 40 if trainer.effort == 1 else 16  # which bounds the time on a large catalog
        schedule = Schedule(100, 4) if trainer.settings.quick else Schedule(100, rounds, 3, 1, 0.03)
        loss = partial(practice.loss, critic=config.algorithm == "actor-critic")
        with (
            asynchronous_rounds(self, practice, optimizer, schedule.steps)
            if config.algorithm == "a3c"
            else nullcontext(descend(optimizer, loss, schedule.steps))
        ) as train_round:
            trainer.train(optimizer, train_round, schedule)
