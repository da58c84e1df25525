"""The dialogue loop that training and evaluation share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from trainer.core.agent import Agent, Decision, ObservationT
from trainer.core.game import Game, Reaction, Reading, Users
from trainer.data.dataset import Split
from trainer.fitting import seeded


@dataclass(frozen=True)
class Step(Generic[ObservationT]):
    """One turn of the dialogues that are still under way."""

    live: Tensor  # their places in the batch
    situation: ObservationT
    decision: Decision
    reaction: Reaction


def converse(
    agent: Agent[Any, Any, ObservationT],
    users: Users,
    reading: Reading,
    explore: torch.Generator | None = None,
) -> Iterator[Step[ObservationT]]:
    """Run every dialogue to its end. With `explore`, actions are sampled from the policy."""
    live = torch.arange(len(users.opening), device=users.opening.device)
    state, said = agent.start(users.audience), users.opening
    while len(live):
        state = agent.listen(state, reading, said)
        situation = agent.observe(state, last_turn=state.turn + 1 == users.settings.max_turns)
        decision = agent.act(situation, explore)
        reaction = users.react(live, state.turn, decision.action, situation.scores_of)
        yield Step(live, situation, decision, reaction)
        rest = reaction.goes_on.nonzero()[:, 0]
        live, state, said = live[rest], state.after(decision.action)[rest], reaction.said[rest]


@torch.no_grad()
def simulate(agent: Agent, game: Game, split: Split, dialogues: int, seed: int) -> pd.DataFrame:
    """A row for each dialogue: its user, undiscounted return, turns, success and target's rank."""
    with seeded(seed):  # some agents toss coins
        batches = [
            outcomes(users, converse(agent, users, game.reading))
            for users in game.meet(split, dialogues, seed)
        ]
    return pd.concat(batches, ignore_index=True)


def outcomes(users: Users, steps: Iterable[Step]) -> pd.DataFrame:
    totals = torch.zeros(4, len(users.opening), device=users.opening.device)
    returns, turns, success, rank = totals
    for step in steps:
        returns[step.live] += step.reaction.reward
        turns[step.live] += 1
        success[step.live] = step.reaction.success.float()
        rank[step.live] = step.reaction.rank
    columns = totals.cpu().numpy().astype(np.float64)
    return pd.DataFrame(
        {
            "user": users.audience.users,
            "return": columns[0],
            "turns": columns[1].astype(int),
            "success": columns[2].astype(bool),
            "rank": columns[3],
        }
    )
