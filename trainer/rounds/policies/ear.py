"""EAR's policy (Lei et al. 2020), which FPAN shares, and CRM's, which sees less."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from trainer.core.fitting import Schedule, descend
from trainer.core.tensors import DatasetTensors
from trainer.policies.base import Preferences, Situation
from trainer.policies.coaching import Coach
from trainer.policies.gradient import Practice
from trainer.rounds.agent import RoundsAgent
from trainer.rounds.policies.base import LearningPolicy
from trainer.rounds.policies.rules import MaxEntropy
from trainer.rounds.state import HISTORY_SLOTS, REJECTED, YES, Rounds

HIDDEN = 64
SIZES = (10, 50, 100, 200, 300, 500, 1000)  # the upper bounds of all but the last class
REWARDS = {"turn_reward": -0.01, "yes_reward": 0.09, "success_reward": 0.99, "discount": 0.7}
BATCH = 64


class ActionNetwork(LearningPolicy):
    """An action for each value and one to list. Imitates Max Entropy, then runs REINFORCE."""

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

    def fit(self, coach: Coach) -> None:
        assert isinstance(coach.agent, RoundsAgent)
        quick, user = coach.settings.quick, coach.simulator.user
        teacher = replace(coach.agent, policy=MaxEntropy(self.data))
        coach.imitate(teacher, Schedule(40, 1 if quick else 4, 1, 0, min_gain=0.01), BATCH)
        own_rewards = coach.simulator.with_user(user.but(**REWARDS))
        practice = Practice(coach.agent, own_rewards, coach.settings.seed, BATCH)
        optimizer = torch.optim.Adam(self.parameters(), 0.003, fused=True)
        schedule = Schedule(20, 2) if quick else Schedule(60, 15, 2, 0, min_gain=0.02)
        loss = partial(practice.loss, critic=False)
        coach.train(optimizer, descend(optimizer, loss, schedule.steps), schedule)


class Crm(ActionNetwork):
    def __init__(self, data: DatasetTensors) -> None:
        super().__init__(data, data.n_values)

    def state(self, situation: Situation[Rounds]) -> Tensor:
        rounds = situation.belief
        accepted = torch.zeros(situation.askable.shape, device=self.data.device)
        said_yes = (rounds.outcomes == YES).float()
        return accepted.scatter_add_(1, rounds.values.clamp(min=0), said_yes)


class Ear(ActionNetwork):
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
