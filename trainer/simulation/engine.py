"""The dialogue loop that training and evaluation share."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from trainer.agent import Agent, Decision
from trainer.data.dataset import Split
from trainer.policies.base import Situation
from trainer.simulation.simulator import Simulator
from trainer.simulation.users import Reaction, SimulatedUsers
from trainer.trackers.base import Reading


@dataclass(frozen=True)
class Step:
    """One turn of the dialogues that are still under way."""

    live: Tensor  # their places in the batch
    situation: Situation
    decision: Decision
    reaction: Reaction


def converse(
    agent: Agent, users: SimulatedUsers, reading: Reading, explore: torch.Generator | None = None
) -> Iterator[Step]:
    """Run every dialogue to its end. With `explore`, actions are sampled from the policy."""
    live = torch.arange(len(users.opening), device=users.opening.device)
    state, said = agent.start(users.audience), users.opening
    while len(live):
        state = agent.listen(state, reading, said)
        situation = agent.observe(state, last_turn=state.turn + 1 == users.settings.max_turns)
        decision = agent.decide(situation, explore)
        reaction = users.react(live, state.turn, decision.action, situation.scores_of)
        yield Step(live, situation, decision, reaction)
        rest = reaction.goes_on.nonzero()[:, 0]
        live, state, said = live[rest], state.after(decision.action)[rest], reaction.said[rest]


@torch.no_grad()
def simulate(
    agent: Agent, simulator: Simulator, split: Split, dialogues: int, seed: int
) -> pd.DataFrame:
    """A row for each dialogue: its user, undiscounted return, turns, success and target's rank."""
    tables = []
    for users in simulator.meet(split, dialogues, seed):
        outcome = torch.zeros(4, len(users.opening), device=users.opening.device)
        returns, turns, success, rank = outcome
        for step in converse(agent, users, simulator.reading):
            returns[step.live] += step.reaction.reward
            turns[step.live] += 1
            success[step.live] = step.reaction.success.float()
            rank[step.live] = step.reaction.rank
        tables.append(np.vstack([users.audience.users, outcome.cpu().numpy()]))
    table = pd.DataFrame(
        np.hstack(tables).T, columns=["user", "return", "turns", "success", "rank"]
    )
    return table.astype({"user": int, "turns": int, "success": bool})
