"""The dialogue loop that training and evaluation share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, Protocol

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from trainer.core.fitting import seeded
from trainer.data.dataset import Split
from trainer.policies.base import Heard, Policy, Situation
from trainer.policies.deciding import Decision
from trainer.recommenders.base import Audience
from trainer.simulation.population import Population
from trainer.simulation.users import Reaction, Users
from trainer.trackers.base import Reading


class Conversant(Protocol):
    """An agent of either protocol. Its state has a `turn`, `after(action)` and rows to index."""

    @property
    def policy(self) -> Policy[Any]: ...
    @property
    def reads_history(self) -> bool: ...
    @property
    def hide_seen(self) -> bool: ...
    def start(self, audience: Audience) -> Any: ...
    def listen(self, state: Any, reading: Reading, said: Tensor, /) -> Any: ...
    def observe(self, state: Any, last_turn: bool) -> Situation[Any]: ...
    def decide(self, situation: Any, explore: torch.Generator | None = None) -> Decision: ...


@dataclass(frozen=True)
class Step(Generic[Heard]):
    """One turn of the dialogues that are still under way."""

    live: Tensor  # their places in the batch
    situation: Situation[Heard]
    decision: Decision
    reaction: Reaction


def converse(
    agent: Conversant, users: Users, reading: Reading, explore: torch.Generator | None = None
) -> Iterator[Step[Any]]:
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
    agent: Conversant, simulator: Population, split: Split, dialogues: int, seed: int
) -> pd.DataFrame:
    """A row for each dialogue: its user, undiscounted return, turns, success and target's rank."""
    with seeded(seed):  # some agents toss coins
        batches = [
            outcomes(users, converse(agent, users, simulator.reading))
            for users in simulator.meet(split, dialogues, seed)
        ]
    return pd.concat(batches, ignore_index=True)


def outcomes(users: Users, steps: Iterable[Step[Any]]) -> pd.DataFrame:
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
