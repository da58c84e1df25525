"""A3C (algorithm 3): processes that each practise alone and update one shared network."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import torch

from trainer.core.game import Game
from trainer.core.processes import process_pool
from trainer.errors import InputError
from trainer.policies.agent import PolicyAgent
from trainer.policies.gradient import Practice

LEARNERS = 2
_process: dict[str, "_Learner"] = {}  # a learner process's own state


class _Learner:
    def __init__(self, agent: PolicyAgent, game: Game, optimizer: torch.optim.Optimizer) -> None:
        self.shared, self.optimizer, self.game = agent.policy, optimizer, game
        own = copy.deepcopy(agent.policy, {id(agent.policy.data): agent.policy.data})
        self.agent = copy.copy(agent)
        self.agent.policy = own

    def learn(self, steps: int, rate: float, seed: int) -> None:
        own, practice = self.agent.policy, Practice(self.agent, self.game, seed)
        self.optimizer.param_groups[0]["lr"] = rate
        for _ in range(steps):
            own.load_state_dict(self.shared.state_dict())
            own.zero_grad()
            practice.loss(critic=True).backward()
            for shared, local in zip(self.shared.parameters(), own.parameters(), strict=True):
                shared.grad = local.grad
            self.optimizer.step()  # without a lock, as published


def _start(agent: PolicyAgent, game: Game, optimizer: torch.optim.Optimizer) -> None:
    _process["learner"] = _Learner(agent, game, optimizer)


def _learn(steps: int, rate: float, seed: int) -> None:
    _process["learner"].learn(steps, rate, seed)


@contextmanager
def asynchronous_rounds(
    agent: PolicyAgent, practice: Practice, optimizer: torch.optim.Optimizer, steps: int
) -> Iterator[Callable[[], None]]:
    """Yield a function that has the learners make `steps` updates between them."""
    if practice.game.data.device.type != "cpu":
        raise InputError("A3C shares its network between processes on the CPU; use --device cpu")
    # One update here creates the optimizer's statistics, which the learners then share too.
    practice.loss(critic=True).backward()
    optimizer.step()
    optimizer.zero_grad()
    agent.policy.share_memory()
    setup = partial(_start, agent, practice.game, optimizer)
    with process_pool(LEARNERS, setup) as learners:

        def train_round() -> None:
            rate, seeds = (
                optimizer.param_groups[0]["lr"],
                practice.rng.integers(2**31, size=LEARNERS),
            )
            shares = [learners.submit(_learn, steps // LEARNERS, rate, int(seed)) for seed in seeds]
            for share in shares:
                share.result()

        yield train_round
