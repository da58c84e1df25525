"""SCPR (Lei et al. 2020): the graph picks the question, and a DQN whether to ask it."""

import copy
import itertools

import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from trainer.core.tensors import DatasetTensors
from trainer.fitting import Schedule, descend
from trainer.policies.base import Policy, Preferences, Situation
from trainer.policies.replay import Replay
from trainer.policies.training import PolicyTrainer
from trainer.rounds.agent import RoundsAgent, RoundsConfig
from trainer.rounds.policies.rules import even_splits
from trainer.rounds.rankers.machines import AttributeMachine
from trainer.rounds.state import HISTORY_SLOTS, Rounds

SIZE_BITS = 20


class ScprConfig(RoundsConfig):
    hidden: int = Field(default=512, ge=1, le=2**16)
    learning_rate: PositiveFloat = 0.001
    replay: PositiveInt = 50_000  # transitions kept
    replay_batch: PositiveInt = 256
    updates: PositiveInt = (
        24  # after each batch of dialogues; the target network is copied as often
    )
    least_epsilon: float = Field(default=0.05, ge=0, le=1)


class Dqn(Policy[Rounds]):
    def __init__(self, data: DatasetTensors, hidden: int) -> None:
        super().__init__(data)
        self.network = nn.Sequential(
            nn.Linear(HISTORY_SLOTS + SIZE_BITS, hidden), nn.ReLU(), nn.Linear(hidden, 2)
        )
        self.epsilon = 0.0

    def state(self, rounds: Rounds) -> Tensor:
        bits = rounds.size[:, None] >> torch.arange(SIZE_BITS, device=self.data.device) & 1
        return torch.cat([rounds.history(), bits], dim=1)

    def forward(self, situation: Situation[Rounds]) -> Preferences:
        worth = self.network(self.state(situation.belief))  # of asking, and of listing
        if self.epsilon:
            tries = torch.rand_like(worth[:, :1]) < self.epsilon
            worth = torch.where(tries, torch.rand_like(worth), worth)
        # Only a candidate's values split the weight, so the walk stays on the graph.
        rows = (worth[:, 0] >= worth[:, 1]).nonzero()[:, 0]
        weights = situation.scores_of(rows).sigmoid_()
        found, share = even_splits(self.data, weights, situation.askable[rows])
        question = found.new_zeros(len(worth), 1).index_copy(0, rows, found)
        useful = torch.zeros_like(question, dtype=torch.bool).index_copy(0, rows, share > 0)
        asking = worth[:, :1].where(useful, -torch.inf)
        return Preferences(torch.cat([asking, worth[:, 1:]], dim=1), questions=question)


class Scpr(RoundsAgent[ScprConfig]):
    Config = ScprConfig
    policy: Dqn
    recommender_class = AttributeMachine

    @classmethod
    def make_policy(cls, ranker: AttributeMachine, config: ScprConfig) -> Dqn:
        return Dqn(ranker.data, config.hidden)

    def fit_policy(self, trainer: PolicyTrainer[Rounds]) -> None:
        dqn, config = self.policy, self.config
        practice, replay = trainer.practice(), Replay(config.replay)
        target, batches = copy.deepcopy(dqn.network), itertools.count()
        optimizer = torch.optim.Adam(dqn.parameters(), config.learning_rate, fused=True)
        schedule = Schedule(8, 2) if trainer.settings.quick else Schedule(20, 10, 2, 1, 0.02)

        @torch.no_grad()
        def practise() -> None:
            dqn.epsilon = config.least_epsilon + 0.85 * 0.7 ** next(batches)
            steps = list(practice.steps(explore=False))
            dqn.epsilon = 0.0
            states = [dqn.state(step.situation.belief) for step in steps]
            for step, state, following in zip(steps, states, [*states[1:], None], strict=True):
                goes_on, after = step.reaction.goes_on, torch.zeros_like(state)
                if following is not None:
                    after[goes_on] = following
                replay.add(state, step.decision.choice, step.reaction.reward, goes_on, after)

        def loss() -> Tensor:
            state, choice, reward, goes_on, after = replay.draw(config.replay_batch)
            with torch.no_grad():
                wanted = reward + trainer.game.user.discount * goes_on * target(after).amax(1)
            worth = dqn.network(state).gather(1, choice[:, None])[:, 0]
            return functional.smooth_l1_loss(worth, wanted)

        def train_round() -> None:
            for _ in range(schedule.steps):
                practise()
                descend(optimizer, loss, config.updates)()
                target.load_state_dict(dqn.network.state_dict())

        trainer.train(optimizer, train_round, schedule)
