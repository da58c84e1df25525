"""Chapter 4's retrieval: the items that match a belief's most probable value combinations."""

import itertools

import torch
from torch import Tensor

from trainer.tensors import DatasetTensors
from trainer.trackers.base import Belief

COMBINATIONS = 3  # the dissertation's mu
# A confident tracker's runner-up is noise, and would only let unwanted items in.
MIN_ODDS = 0.05  # of a combination against the best one


def candidates(data: DatasetTensors, belief: Belief, combinations: int = COMBINATIONS) -> Tensor:
    """[dialogues, items]: True where an item has every value of some likely combination."""
    values, odds = likeliest_combinations(data, belief, combinations)
    dialogue, place = (odds >= MIN_ODDS * odds[:, :1]).nonzero(as_tuple=True)
    wanted = odds.new_zeros(len(dialogue), data.n_values + 1).scatter_(
        1, values[dialogue, place], 1
    )
    wanted = wanted[:, :-1]
    matches = data.sum_over_own_values(wanted) == wanted.sum(1, keepdim=True)
    found = matches.new_zeros(len(odds), data.n_items)
    for rank in range(odds.shape[1]):
        found[dialogue[place == rank]] |= matches[place == rank]
    return found


def likeliest_combinations(
    data: DatasetTensors, belief: Belief, count: int
) -> tuple[Tensor, Tensor]:
    """Values [dialogues, count, facets] and their joint probabilities [dialogues, count].

    The index `n_values` stands for a facet that is left open. Facets are independent, so keeping
    the best `count` after each facet is exact.
    """
    odds = belief.stated.new_ones(len(belief.stated), 1)
    values = torch.zeros(len(odds), 1, 0, dtype=torch.int64, device=odds.device)
    for facet, (start, end) in enumerate(itertools.pairwise(data.ontology.offsets.tolist())):
        options = torch.cat([belief.values[:, start:end], 1 - belief.stated[:, facet, None]], dim=1)
        chances, picks = options.topk(min(count, options.shape[1]))
        picks = torch.where(picks == end - start, data.n_values, start + picks)
        joint = (odds[:, :, None] * chances[:, None, :]).flatten(1)
        odds, best = joint.topk(min(count, joint.shape[1]))
        earlier = values.take_along_dim((best // picks.shape[1])[..., None], dim=1)
        values = torch.cat([earlier, picks.gather(1, best % picks.shape[1])[..., None]], dim=2)
    return values, odds
