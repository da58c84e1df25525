"""EAR (Lei et al. 2020): estimation, action and reflection. CRM and FPAN train as it does."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from trainer.core.tensors import DatasetTensors
from trainer.fitting import Schedule, descend
from trainer.policies.base import Policy, Preferences, Situation
from trainer.policies.gradient import Practice
from trainer.policies.training import PolicyTrainer
from trainer.rounds.agent import RoundsAgent, RoundsConfig
from trainer.rounds.policies.rules import MaxEntropy
from trainer.rounds.rankers.embedding import EmbeddingRanker
from trainer.rounds.rankers.machines import ReflectingMachine
from trainer.rounds.state import HISTORY_SLOTS, REJECTED, YES, Rounds

HIDDEN = 64
SIZES = (10, 50, 100, 200, 300, 500, 1000)  # the upper bounds of all but the last class
REWARDS = {"turn_reward": -0.01, "yes_reward": 0.09, "success_reward": 0.99, "discount": 0.7}


class EarConfig(RoundsConfig):
    batch: PositiveInt = 64  # dialogues
    learning_rate: PositiveFloat = 0.003


class ActionNetwork(Policy[Rounds]):
    """An action for each value and one to list."""

    def __init__(self, data: DatasetTensors, width: int) -> None:
        super().__init__(data)
        self.network = nn.Sequential(
            nn.Linear(width, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, data.n_values + 1)
        )

    @abstractmethod
    def state(self, situation: Situation[Rounds]) -> Tensor: ...

    def forward(self, situation: Situation[Rounds]) -> Preferences:
        with torch.no_grad():
            state = self.state(situation)
        return Preferences(self.network(state))


class EarNetwork(ActionNetwork):
    def __init__(self, data: DatasetTensors, preferences: Callable[[Rounds], Tensor]) -> None:
        super().__init__(data, 2 * data.n_values + HISTORY_SLOTS + len(SIZES) + 1)
        self.preferences = preferences

    def state(self, situation: Situation[Rounds]) -> Tensor:
        rounds, askable = situation.belief, situation.askable
        shares = self.data.sum_over_items(rounds.candidates / rounds.size.clamp(min=1)[:, None])
        shares = shares.clamp_(1e-6, 1 - 1e-6)
        entropy = -(shares * shares.log2() + (1 - shares) * (1 - shares).log2())
        history = rounds.history()
        size = torch.bucketize(rounds.size, self.data.tensor(SIZES))
        parts = [
            entropy * askable,
            self.preferences(rounds).where(askable, -1),
            (history == YES).float() - (history == REJECTED).float(),
            functional.one_hot(size, len(SIZES) + 1),
        ]
        return torch.cat(parts, dim=1)


class Ear(RoundsAgent[EarConfig]):
    Config = EarConfig
    recommender_class: ClassVar[type[EmbeddingRanker]] = ReflectingMachine

    @classmethod
    def make_policy(cls, ranker: EmbeddingRanker, config: EarConfig) -> ActionNetwork:
        return EarNetwork(ranker.data, ranker.preferences)

    def fit_policy(self, trainer: PolicyTrainer[Rounds]) -> None:
        """It imitates Max Entropy, and then runs REINFORCE."""
        quick, user, config = trainer.settings.quick, trainer.game.user, self.config
        teacher = replace(self, policy=MaxEntropy(self.policy.data))
        trainer.imitate(teacher, Schedule(40, 1 if quick else 4, 1, 0, min_gain=0.01), config.batch)
        own_rewards = trainer.game.with_user(user.but(**REWARDS))
        practice = Practice(self, own_rewards, trainer.settings.seed, config.batch)
        optimizer = torch.optim.Adam(self.policy.parameters(), config.learning_rate, fused=True)
        schedule = Schedule(20, 2) if quick else Schedule(60, 15, 2, 0, min_gain=0.02)
        loss = partial(practice.loss, critic=False)
        trainer.train(optimizer, descend(optimizer, loss, schedule.steps), schedule)
