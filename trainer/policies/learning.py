"""Makes each kind of policy, and trains or tunes it against simulated users."""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from trainer.agent import Agent
from trainer.common.progress import Progress
from trainer.core.fitting import Schedule, descend
from trainer.core.tensors import DatasetTensors
from trainer.policies.a3c import asynchronous_rounds
from trainer.policies.base import Policy
from trainer.policies.coaching import Coach
from trainer.policies.maxent import MaxEntropy
from trainer.policies.network import PolicyNetwork, belief_state, compact_state, ranking_state
from trainer.settings import MAXENT_AT, TrainSettings
from trainer.simulation.simulator import Simulator

STATES = {"belief": belief_state, "ranking": ranking_state, "compact": compact_state}
LEARNING_RATE = 0.001
ROOMY = 24_000  # items
THRESHOLDS = [quarters / 4 for quarters in range(1, 25)]  # bits


def make_policy(name: str, data: DatasetTensors) -> Policy:
    if name in STATES:
        return PolicyNetwork(data, STATES[name]).to(data.device)
    if name == "maxent":
        return MaxEntropy(data).to(data.device)
    at = MAXENT_AT.fullmatch(name)
    return MaxEntropy(data, -1.0, int(at[1]) if at else torch.inf).to(data.device)


def fit_policy(
    agent: Agent, simulator: Simulator, settings: TrainSettings, progress: Progress
) -> None:
    """Train the agent's policy in place."""
    name, coach = settings.recipe.policy, Coach(agent, simulator, settings, progress)
    if name == "compact":  # its few weights need no more dialogues as a catalog grows dearer
        coach = replace(coach, effort=float(np.clip(ROOMY / simulator.data.n_items, 1 / 8, 1)))
    if name == "belief":  # section 4.3.3: it first learns to predict MaxEnt's actions
        teacher = replace(agent, policy=make_policy("maxent", simulator.data))
        _tune_threshold(replace(coach, agent=teacher))
        coach.imitate(teacher, Schedule(40, 2 if settings.quick else 10, cuts=0, min_gain=0.005))
    if name in STATES:
        _reinforce(coach, agent)
    elif name == "maxent":
        _tune_threshold(coach)


def _tune_threshold(coach: Coach) -> None:
    """The published MaxEnt has one only for a user who may leave."""
    if coach.simulator.user.patience < 1:
        coach.tune("Entropy threshold", coach.agent.policy.get_buffer("threshold"), THRESHOLDS)


def _reinforce(coach: Coach, agent: Agent) -> None:
    algorithm, practice = coach.settings.recipe.algorithm, coach.practice()
    optimizer = torch.optim.RMSprop(agent.policy.parameters(), LEARNING_RATE, eps=1e-6)
    rounds = 40 if coach.effort == 1 else 16  # which bounds the time on a large catalog
    schedule = Schedule(100, 4) if coach.settings.quick else Schedule(100, rounds, 3, 1, 0.03)
    loss = partial(practice.loss, critic=algorithm == "actor-critic")
    with (
        asynchronous_rounds(agent, practice, optimizer, schedule.steps)
        if algorithm == "a3c"
        else nullcontext(descend(optimizer, loss, schedule.steps))
    ) as train_round:
        coach.train(optimizer, train_round, schedule)
