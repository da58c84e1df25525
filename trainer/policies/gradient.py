"""The one loss behind REINFORCE, the actor-critic and A3C, and the practice that yields it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from trainer.agent import Agent, Decision
from trainer.data.dataset import Pairs, Split
from trainer.simulation.engine import converse
from trainer.simulation.simulator import Simulator
from trainer.simulation.users import SimulatedUsers
from trainer.tensors import ANONYMOUS

BATCH = 256  # dialogues for each update
ENTROPY_BONUS = 0.01
ANONYMOUS_SHARE = 0.15  # of the dialogues in which a history-reading agent practises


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
        chosen = log_chances.gather(1, move.decision.action[:, None])[:, 0]
        entropy = -(log_chances.exp() * log_chances.nan_to_num(neginf=0)).sum()
        total = total - (chosen * advantage.detach()).sum() - ENTROPY_BONUS * entropy
    return total / len(returns)


class Practice:
    """Dialogues with simulated users from which a policy learns."""

    def __init__(self, agent: Agent, simulator: Simulator, seed: int) -> None:
        self.agent, self.simulator = agent, simulator
        self.rng = np.random.default_rng(seed)
        self._explore = torch.Generator(simulator.data.device).manual_seed(seed)
        self._personal = agent.recommender.reads_history or agent.hide_seen
        self._pairs: Pairs = simulator.targets(Split.DEV if self._personal else Split.TRAIN)

    def users(self) -> SimulatedUsers:
        pairs = self._pairs[self.rng.integers(len(self._pairs), size=BATCH)]
        if self.agent.recommender.reads_history:
            strangers = self.rng.random(BATCH) < ANONYMOUS_SHARE
            pairs = replace(pairs, users=np.where(strangers, ANONYMOUS, pairs.users))
        return self.simulator.users(pairs, self.rng)

    def loss(self, critic: bool) -> Tensor:
        user = self.simulator.user
        moves = [
            Move(step.live, step.decision, step.reaction.reward / user.success_reward)
            for step in converse(self.agent, self.users(), self.simulator.reading, self._explore)
        ]
        return policy_loss(moves, user.discount, critic)
