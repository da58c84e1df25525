"""The default agent: a learned prior, and the action after which the fewest turns are expected."""

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from trainer.core.loop import Step
from trainer.core.tensors import DatasetTensors
from trainer.fitting import Schedule, descend
from trainer.policies.base import Policy, Preferences, Situation
from trainer.policies.replay import Replay
from trainer.policies.training import PolicyTrainer
from trainer.rounds.agent import RoundsAgent, RoundsConfig
from trainer.rounds.policies.branches import FEATURES, Branches, Forecaster
from trainer.rounds.rankers.neighbours import NeighbourPrior
from trainer.rounds.state import NO, Rounds

HIDDEN = 48
FAILURE_COST = 15.0  # turns, beyond those that a failure is counted as
TEMPERATURE = 0.06  # turns: an action that costs this much more is tried 1/e as often


class PosteriorConfig(RoundsConfig):
    drop_refused: bool = True
    learning_rate: PositiveFloat = 0.005
    replay: PositiveInt = 60_000  # states kept
    replay_batch: PositiveInt = 256
    updates: PositiveInt = 16  # after each batch of dialogues


class Lookahead(Policy[Rounds]):
    """A network, fitted by value iteration, gives the turns still to come in each branch."""

    actions: Tensor  # how many can succeed in a dialogue
    drops_refused: Tensor
    latest: Branches  # of the turn that it has just decided, for training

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

    def forward(self, situation: Situation[Rounds]) -> Preferences:
        branches = self.latest = self.forecast(situation, bool(self.drops_refused))
        left = self.actions_left(situation).expand(len(branches.chances))
        costs = self.costs(branches.features, branches.chances, branches.useful, left)
        return Preferences(-costs / TEMPERATURE, questions=branches.questions)

    def actions_left(self, situation: Situation[Rounds]) -> Tensor:
        """Actions that can succeed, this one included. A person may go on past the limit."""
        return (self.actions - situation.turn).clamp(min=1).float()

    def costs(self, features: Tensor, chances: Tensor, useful: Tensor, left: Tensor) -> Tensor:
        """[dialogues, questions + 1]: the turns expected after each action."""
        weighted = chances * self.turns_to_come(features, left[:, None].expand_as(chances) - 1)
        yes, no, missed = weighted.split([useful.shape[1], useful.shape[1], 1], dim=1)
        return 1 + torch.cat([(yes + no).where(useful, torch.inf), missed], dim=1)

    def turns_to_come(self, features: Tensor, left: Tensor) -> Tensor:
        # The network corrects a first guess: a question for each bit that a list does not cover.
        guess = 1 + functional.softplus(features[..., 0] - 3)
        timing = torch.stack([left / 7, 2 / (left + 1), (guess - left).clamp(-4, 4) / 2], dim=-1)
        inputs = torch.cat([features[..., :1] / 3, features[..., 1:], timing], dim=-1)
        return (guess + 2 * self.network(inputs)[..., 0]).where(left > 0, 1 + FAILURE_COST)


class Posterior(RoundsAgent[PosteriorConfig]):
    Config = PosteriorConfig
    policy: Lookahead
    recommender_class = NeighbourPrior

    @classmethod
    def make_policy(cls, ranker: NeighbourPrior, config: PosteriorConfig) -> Lookahead:
        return Lookahead(ranker.data)

    def fit_policy(self, trainer: PolicyTrainer[Rounds]) -> None:
        policy, config = self.policy, self.config
        policy.actions.fill_(trainer.game.user.max_turns - 1)
        policy.drops_refused.fill_(config.drop_refused)
        if policy.actions < 2:
            return
        practice, replay = trainer.practice(), Replay(config.replay)
        optimizer = torch.optim.Adam(policy.parameters(), config.learning_rate, fused=True)
        schedule = Schedule(6, 2) if trainer.settings.quick else Schedule(30, 6, 1, 3, 0.02)

        @torch.no_grad()
        def practise() -> None:
            foreseen = None
            for step in practice.steps():
                branches = policy.latest
                if foreseen is not None and step.situation.turn < policy.actions:
                    left = policy.actions_left(step.situation).expand(len(foreseen))
                    replay.add(foreseen, branches.features, branches.chances, branches.useful, left)
                foreseen = _taken(branches, step)

        def loss() -> Tensor:
            foreseen, features, chances, useful, left = replay.draw(config.replay_batch)
            with torch.no_grad():
                least = policy.costs(features, chances, useful, left).amin(1)
            return functional.mse_loss(policy.turns_to_come(foreseen, left), least)

        def train_round() -> None:
            for _ in range(schedule.steps):
                practise()
                descend(optimizer, loss, config.updates * bool(replay))()

        trainer.train(optimizer, train_round, schedule)


def _taken(branches: Branches, step: Step[Situation[Rounds]]) -> Tensor:
    """[dialogues that go on, FEATURES]: how the state that each has reached was foreseen."""
    choice, count = step.decision.choice, branches.useful.shape[1]
    branch = choice + count * ((choice == count) | (step.reaction.said[:, 0] == NO))
    rows = step.reaction.goes_on.nonzero()[:, 0]
    return branches.features[rows, branch[rows]]
