"""Makes each kind of policy, and trains or tunes it against simulated users."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from trainer.agent import Agent
from trainer.data.dataset import Split
from trainer.fitting import Schedule, descend, fit_to_plateau
from trainer.policies.a3c import asynchronous_rounds
from trainer.policies.base import Policy
from trainer.policies.gradient import Practice
from trainer.policies.maxent import MaxEntropy
from trainer.policies.network import PolicyNetwork, belief_state, compact_state, ranking_state
from trainer.progress import Progress
from trainer.settings import MAXENT_AT, TrainSettings
from trainer.simulation.engine import converse, simulate
from trainer.simulation.simulator import Simulator
from trainer.tensors import DatasetTensors

STATES = {"belief": belief_state, "ranking": ranking_state, "compact": compact_state}
LEARNING_RATE = 0.001
THRESHOLDS = np.arange(0.25, 6.1, 0.25)  # bits


def make_policy(name: str, data: DatasetTensors) -> Policy:
    if name in STATES:
        return PolicyNetwork(data, STATES[name]).to(data.device)
    if name == "maxent":
        return MaxEntropy(data).to(data.device)
    at = MAXENT_AT.fullmatch(name)
    return MaxEntropy(data, -1.0, int(at[1]) if at else torch.inf).to(data.device)


@dataclass(frozen=True)
class PolicyLesson:
    agent: Agent
    simulator: Simulator
    settings: TrainSettings
    progress: Progress

    def fit(self) -> None:
        """Train the agent's policy in place."""
        name = self.settings.recipe.policy
        if name == "belief":
            self._imitate(self._max_entropy(MaxEntropy(self.simulator.data)))
        if name in STATES:
            self._reinforce()
        elif name == "maxent" and isinstance(self.agent.policy, MaxEntropy):
            self._max_entropy(self.agent.policy)

    def _dev_return(self, agent: Agent) -> float:
        dialogues = 2000 if self.settings.quick else 6000
        outcomes = simulate(agent, self.simulator, Split.DEV, dialogues, self.settings.seed)
        return float(outcomes["return"].mean())

    def _max_entropy(self, policy: MaxEntropy) -> Agent:
        """The published MaxEnt: for a user who may leave, with its threshold tuned on dev."""
        agent = replace(self.agent, policy=policy.to(self.simulator.data.device))
        if self.simulator.user.patience < 1:
            returns = []
            for threshold in THRESHOLDS:
                policy.threshold.fill_(threshold)
                returns.append(self._dev_return(agent))
                self.progress("Entropy threshold", len(returns) / len(THRESHOLDS), returns[-1])
            policy.threshold.fill_(THRESHOLDS[np.argmax(returns)])
        return agent

    def _imitate(self, teacher: Agent) -> None:
        """Section 4.3.3: first learn to predict the teacher's actions."""
        practice = Practice(teacher, self.simulator, self.settings.seed)

        def guesses_and_actions() -> tuple[Tensor, Tensor]:
            steps = list(converse(teacher, practice.users(), self.simulator.reading))
            guesses = [self.agent.decide(step.situation).log_chances for step in steps]
            return torch.cat(guesses), torch.cat([step.decision.action for step in steps])

        def accuracy() -> float:
            batches = [guesses_and_actions() for _ in range(8)]
            return torch.cat([g.argmax(1) == a for g, a in batches]).float().mean().item()

        optimizer = torch.optim.Adam(self.agent.policy.parameters(), 0.005)
        schedule = Schedule(40, 2 if self.settings.quick else 10, cuts=0, min_gain=0.005)
        train_round = descend(
            optimizer, lambda: functional.nll_loss(*guesses_and_actions()), schedule.steps
        )
        policy = self.agent.policy
        fit_to_plateau(
            "Imitating MaxEnt", policy, optimizer, train_round, accuracy, schedule, self.progress
        )

    def _reinforce(self) -> None:
        policy, algorithm = self.agent.policy, self.settings.recipe.algorithm
        practice = Practice(self.agent, self.simulator, self.settings.seed)
        optimizer = torch.optim.RMSprop(policy.parameters(), LEARNING_RATE, eps=1e-6)
        schedule = Schedule(100, 4) if self.settings.quick else Schedule(100, 40, 3, 1, 0.03)
        loss = partial(practice.loss, critic=algorithm == "actor-critic")
        with (
            asynchronous_rounds(practice, optimizer, schedule.steps)
            if algorithm == "a3c"
            else nullcontext(descend(optimizer, loss, schedule.steps))
        ) as train_round:
            dev_return = partial(self._dev_return, self.agent)
            fit_to_plateau(
                "Policy", policy, optimizer, train_round, dev_return, schedule, self.progress
            )
