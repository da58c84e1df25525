"""The ways in which a policy improves against simulated users."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from trainer.common.progress import Progress
from trainer.core.game import Game
from trainer.core.loop import simulate
from trainer.data.dataset import Split
from trainer.fitting import Schedule, descend, fit_to_plateau
from trainer.policies.base import Heard
from trainer.policies.gradient import BATCH, Practice
from trainer.settings import TrainSettings

if TYPE_CHECKING:
    from trainer.policies.agent import PolicyAgent


@dataclass(frozen=True)
class PolicyTrainer(Generic[Heard]):
    """Changes `agent`'s policy in place, and keeps what does best on dev."""

    agent: "PolicyAgent[Any, Any, Heard]"
    game: Game
    settings: TrainSettings
    progress: Progress
    effort: float = 1  # scales the dialogues of an update, and of a look at dev

    def dev_score(self) -> float:
        dialogues = int(self.effort * self.game.dev_dialogues / (3 if self.settings.quick else 1))
        outcomes = simulate(self.agent, self.game, Split.DEV, dialogues, self.settings.seed)
        return self.game.dev_score(outcomes)

    def practice(self) -> Practice[Heard]:
        return Practice(self.agent, self.game, self.settings.seed, int(self.effort * BATCH))

    def train(
        self, optimizer: torch.optim.Optimizer, train_round: Callable[[], None], schedule: Schedule
    ) -> None:
        policy, score = self.agent.policy, self.dev_score
        fit_to_plateau("Policy", policy, optimizer, train_round, score, schedule, self.progress)

    def tune(self, stage: str, setting: Tensor, options: Sequence[float]) -> None:
        """Leave the best of `options` in `setting`, a number that the policy holds."""
        scores = []
        for option in options:
            setting.fill_(option)
            scores.append(self.dev_score())
            self.progress(stage, len(scores) / len(options), scores[-1])
        setting.fill_(options[int(np.argmax(scores))])

    def imitate(
        self, teacher: "PolicyAgent[Any, Any, Heard]", schedule: Schedule, batch: int = BATCH
    ) -> None:
        """Learn to predict the teacher's actions."""
        policy = self.agent.policy
        practice = Practice(teacher, self.game, self.settings.seed, batch)

        def guesses_and_actions() -> tuple[Tensor, Tensor]:
            steps = list(practice.steps(explore=False))
            guesses = [self.agent.act(step.situation).log_chances for step in steps]
            return torch.cat(guesses), torch.cat([step.decision.action for step in steps])

        def accuracy() -> float:
            batches = [guesses_and_actions() for _ in range(8)]
            return torch.cat([g.argmax(1) == a for g, a in batches]).float().mean().item()

        optimizer = torch.optim.Adam(policy.parameters(), 0.005)
        train_round = descend(
            optimizer, lambda: functional.nll_loss(*guesses_and_actions()), schedule.steps
        )
        fit_to_plateau(
            "Imitating MaxEnt", policy, optimizer, train_round, accuracy, schedule, self.progress
        )
