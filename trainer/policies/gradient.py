"""The one loss behind REINFORCE, the actor-critic and A3C, and the practice that yields it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic

import numpy as np
import torch
from torch import Tensor

from trainer.core.agent import Agent, Decision
from trainer.core.game import Game
from trainer.core.loop import Step, converse
from trainer.policies.base import Heard, Situation

BATCH = 256  # dialogues for each update
ENTROPY_BONUS = 0.01


@dataclass(frozen=True)
class Move:
    """One turn of the dialogues `live`, with rewards in units of the largest."""

    live: Tensor
    decision: Decision
    reward: Tensor


def policy_loss(moves: Sequence[Move], discount: float, critic: bool) -> Tensor:
    """Equations 4.11 and, with a critic, 5.10, with returns taken to each dialogue's end."""
    returns = torch.zeros_like(moves[0].reward)
    total = returns.new_zeros(())
    for move in reversed(moves):
        returns[move.live] = advantage = move.reward + discount * returns[move.live]
        log_chances, value = move.decision.log_chances, move.decision.value
        if critic and value is not None:
            advantage = advantage - value
            total = total + advantage.square().sum() / 2
        chosen = log_chances.gather(1, move.decision.choice[:, None])[:, 0]
        entropy = -(log_chances.exp() * log_chances.nan_to_num(neginf=0)).sum()
        total = total - (chosen * advantage.detach()).sum() - ENTROPY_BONUS * entropy
    return total / len(returns)


class Practice(Generic[Heard]):
    """Dialogues with simulated users from which a policy learns."""

    def __init__(
        self, agent: Agent[Any, Any, Situation[Heard]], game: Game, seed: int, batch: int = BATCH
    ) -> None:
        self.agent, self.game = agent, game
        self.rng = np.random.default_rng(seed)
        self._explore = torch.Generator(game.data.device).manual_seed(seed)
        self._users = game.partners(agent.reads_history, agent.config.hide_seen, batch, self.rng)

    def steps(self, explore: bool = True) -> Iterator[Step[Situation[Heard]]]:
        """The turns of a new batch of dialogues."""
        generator = self._explore if explore else None
        return converse(self.agent, next(self._users), self.game.reading, generator)

    def loss(self, critic: bool) -> Tensor:
        user = self.game.user
        moves = [
            Move(step.live, step.decision, step.reaction.reward / user.success_reward)
            for step in self.steps()
        ]
        return policy_loss(moves, user.discount, critic)
