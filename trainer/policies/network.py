"""The policy network of sections 4.2.3 and 5.2.3, and the states that it can be fed."""

import math
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from trainer.core.tensors import DatasetTensors
from trainer.policies.base import Policy, Preferences, Situation
from trainer.recommenders.candidates import candidates
from trainer.trackers.base import Belief

HIDDEN = 128
TOP_RANKS = (1, 2, 3, 5, 10, 20, 30, 50)  # the compact state has the mass within each
TURNS_TOLD_APART = 8

StateName = Literal["belief", "ranking", "compact"]


def belief_state(data: DatasetTensors, situation: Situation) -> Tensor:
    """CRM's state, equation 4.3: each facet's distribution, "don't know" and silence included."""
    belief = situation.belief
    return torch.cat([belief.values, belief.dontknow, 1 - belief.stated - belief.dontknow], dim=1)


def ranking_state(data: DatasetTensors, situation: Situation) -> Tensor:
    """Equation 5.7: the belief, every item's probability, the turn and the candidates' number."""
    count = candidates(data, situation.belief, combinations=1).sum(1, dtype=torch.float32)
    statistics = torch.stack([torch.full_like(count, situation.turn), count.log1p() - 3], dim=1)
    return torch.cat(
        [belief_state(data, situation), situation.scores.softmax(1), statistics], dim=1
    )


def compact_state(data: DatasetTensors, situation: Situation) -> Tensor:
    """What each question would reveal, how good the list is now, and how late it is.

    Its size does not depend on the numbers of items or values.
    """
    chances = situation.scores.softmax(1)
    answers = data.answer_chances(chances)
    ranks = [min(rank, data.n_items) - 1 for rank in TOP_RANKS]
    top_mass = chances.topk(ranks[-1] + 1).values.cumsum(1)[:, ranks]
    spread = -(chances * chances.clamp(min=1e-12).log2()).sum(1, keepdim=True)
    turn = torch.full_like(spread[:, 0], min(situation.turn, TURNS_TOLD_APART - 1)).long()
    askable = situation.askable
    entropy = data.entropy_by_facet(answers) * askable
    parts = [
        entropy / 2,
        entropy - entropy.amax(1, keepdim=True).clamp(max=entropy + 2),  # near the best, or not
        answers[:, data.n_values :] * askable,
        situation.belief.stated,
        2 * top_mass - 1,
        top_mass.logit(1e-3) / 3,
        spread / 3 - 2,
        functional.one_hot(turn, TURNS_TOLD_APART),
    ]
    return torch.cat(parts, dim=1)


STATES = {"belief": belief_state, "ranking": ranking_state, "compact": compact_state}


class PolicyNetwork(Policy):
    """Two ReLU layers under a softmax actor and a linear critic."""

    def __init__(self, data: DatasetTensors, state: StateName) -> None:
        super().__init__(data)
        self.state = STATES[state]
        width = self.state(data, _blank_situation(data)).shape[1]
        self.body = nn.Sequential(
            nn.Linear(width, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, HIDDEN), nn.ReLU()
        )
        self.actor, self.critic = nn.Linear(HIDDEN, data.n_facets + 1), nn.Linear(HIDDEN, 1)
        nn.init.zeros_(self.actor.weight)
        nn.init.zeros_(self.actor.bias)
        # Start at even odds of asking and of recommending, whatever the number of facets.
        self.actor.bias.data[-1] = math.log(data.n_facets)

    def forward(self, situation: Situation) -> Preferences:
        hidden = self.body(self.state(self.data, situation))
        return Preferences(self.actor(hidden), self.critic(hidden)[:, 0])


def _blank_situation(data: DatasetTensors) -> Situation:
    values, facets, scores = (
        torch.zeros(1, width, device=data.device)
        for width in (data.n_values, data.n_facets, data.n_items)
    )
    return Situation(
        Belief(values, facets, facets, values), scores.__getitem__, facets == 0, turn=0
    )
