"""The posterior agent's policy: take the action after which the fewest turns are expected."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from trainer.core.fitting import Schedule, descend
from trainer.core.tensors import DatasetTensors
from trainer.policies.base import Preferences, Situation
from trainer.policies.coaching import Coach
from trainer.rounds.agent import RoundsAgent
from trainer.rounds.policies.base import LearningPolicy
from trainer.rounds.policies.outlook import FEATURES, Forecaster, Outlook
from trainer.rounds.policies.replay import Replay
from trainer.rounds.state import NO, Rounds
from trainer.simulation.engine import Step

HIDDEN = 48
FAILURE_COST = 15.0  # turns, beyond those that a failure is counted as
TEMPERATURE = 0.06  # turns: an action that costs this much more is tried 1/e as often
REPLAY, REPLAY_BATCH, UPDATES = 60_000, 256, 16


@dataclass(frozen=True, kw_only=True)
class Plans(Preferences):
    outlook: Outlook


class Lookahead(LearningPolicy):
    """A network, fitted by value iteration, gives the turns still to come in each branch."""

    actions: Tensor  # how many can succeed in a dialogue
    drops_refused: Tensor

    def __init__(self, data: DatasetTensors) -> None:
        super().__init__(data)
        self.forecast = Forecaster(data)
        last = nn.Linear(HIDDEN, 1)
        nn.init.zeros_(last.weight)
        self.network = nn.Sequential(
            nn.Linear(FEATURES + 3, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, HIDDEN), nn.ReLU(), last
        )
        self.register_buffer("actions", torch.tensor(14))
        self.register_buffer("drops_refused", torch.tensor(True))

    def forward(self, situation: Situation[Rounds]) -> Plans:
        outlook = self.forecast(situation, bool(self.drops_refused))
        left = self._left(situation).expand(len(outlook.chances))
        costs = self._costs(outlook.features, outlook.chances, outlook.useful, left)
        return Plans(-costs / TEMPERATURE, questions=outlook.questions, outlook=outlook)

    def _left(self, situation: Situation[Rounds]) -> Tensor:
        """Actions that can succeed, this one included. A person may go on past the limit."""
        return (self.actions - situation.turn).clamp(min=1).float()

    def _costs(self, features: Tensor, chances: Tensor, useful: Tensor, left: Tensor) -> Tensor:
        """[dialogues, questions + 1]: the turns expected after each action."""
        weighted = chances * self._to_come(features, left[:, None].expand_as(chances) - 1)
        yes, no, missed = weighted.split([useful.shape[1], useful.shape[1], 1], dim=1)
        return 1 + torch.cat([(yes + no).where(useful, torch.inf), missed], dim=1)

    def _to_come(self, features: Tensor, left: Tensor) -> Tensor:
        # The network corrects a first guess: a question for each bit that a list does not cover.
        guess = 1 + functional.softplus(features[..., 0] - 3)
        timing = torch.stack([left / 7, 2 / (left + 1), (guess - left).clamp(-4, 4) / 2], dim=-1)
        inputs = torch.cat([features[..., :1] / 3, features[..., 1:], timing], dim=-1)
        return (guess + 2 * self.network(inputs)[..., 0]).where(left > 0, 1 + FAILURE_COST)

    def fit(self, coach: Coach) -> None:
        assert isinstance(coach.agent, RoundsAgent)
        self.actions.fill_(coach.simulator.user.max_turns - 1)
        self.drops_refused.fill_(coach.agent.drop_refused)
        if self.actions < 2:
            return
        practice, replay = coach.practice(), Replay(REPLAY)
        optimizer = torch.optim.Adam(self.parameters(), 0.005, fused=True)
        schedule = Schedule(6, 2) if coach.settings.quick else Schedule(30, 6, 1, 3, 0.02)

        @torch.no_grad()
        def practise() -> None:
            foreseen = None
            for step in practice.steps():
                outlook = _outlook_of(step)
                if foreseen is not None and step.situation.turn < self.actions:
                    left = self._left(step.situation).expand(len(foreseen))
                    replay.add(foreseen, outlook.features, outlook.chances, outlook.useful, left)
                foreseen = _branches_taken(step)

        def loss() -> Tensor:
            foreseen, features, chances, useful, left = replay.draw(REPLAY_BATCH)
            with torch.no_grad():
                least = self._costs(features, chances, useful, left).amin(1)
            return functional.mse_loss(self._to_come(foreseen, left), least)

        def train_round() -> None:
            for _ in range(schedule.steps):
                practise()
                descend(optimizer, loss, UPDATES * bool(replay))()

        coach.train(optimizer, train_round, schedule)


def _outlook_of(step: Step[Any]) -> Outlook:
    assert isinstance(step.decision.preferences, Plans)
    return step.decision.preferences.outlook


def _branches_taken(step: Step[Any]) -> Tensor:
    """[dialogues that go on, FEATURES]: how the state that each has reached was foreseen."""
    outlook, choice = _outlook_of(step), step.decision.choice
    count = outlook.useful.shape[1]
    branch = choice + count * ((choice == count) | (step.reaction.said[:, 0] == NO))
    rows = step.reaction.goes_on.nonzero()[:, 0]
    return outlook.features[rows, branch[rows]]
