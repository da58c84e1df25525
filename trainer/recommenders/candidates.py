"""Chapter 4's retrieval: the items that match a belief's most probable value combinations."""

import itertools

import torch
from torch import Tensor

from trainer.core.tensors import DatasetTensors
from trainer.trackers.base import Belief

COMBINATIONS = 3  # the dissertation's mu
# A confident tracker's runner-up is noise, and would only let unwanted items in.
MIN_ODDS = 0.05  # of a combination against the best one


def candidates(data: DatasetTensors, belief: Belief, combinations: int = COMBINATIONS) -> Tensor:
    """[dialogues, items]: True where an item has every value of some likely combination."""
    choices, odds = likeliest_combinations(data, belief, combinations)

    def matching(choice: Tensor) -> Tensor:
        wanted = odds.new_zeros(len(choice), data.n_values + data.n_facets).scatter_(1, choice, 1)
        wanted = wanted[:, : data.n_values]
        return data.sum_over_own_values(wanted) == wanted.sum(1, keepdim=True)

    found = matching(choices[:, 0])
    for rank in range(1, odds.shape[1]):
        likely = (odds[:, rank] >= MIN_ODDS).nonzero()[:, 0]
        if len(likely):
            found[likely] |= matching(choices[likely, rank])
    return found


def likeliest_combinations(
    data: DatasetTensors, belief: Belief, count: int
) -> tuple[Tensor, Tensor]:
    """Choices [dialogues, count, facets], and their odds [dialogues, count] against the first.

    A choice is a value's index or, for leaving facet f open, `n_values + f`. The best `count`
    combinations differ from the first only by its `count - 1` cheapest single changes.
    """
    chances = torch.cat([belief.values, 1 - belief.stated], dim=1)
    facet = data.facet_of_answer.expand_as(chances)
    peaks = torch.zeros_like(belief.stated).scatter_reduce_(1, facet, chances, "amax")
    odds = chances / peaks.gather(1, facet).clamp(min=1e-12)
    options = torch.arange(odds.shape[1], device=odds.device)
    best = torch.zeros_like(peaks, dtype=torch.int64)
    best.scatter_reduce_(1, facet, options * (odds == 1), "amax")

    costs, changes = odds.scatter(1, best, 0).topk(min(count - 1, odds.shape[1]))
    combinations, joint = [best], [odds.new_ones(len(odds))]
    for cost, change in zip(costs.T, changes.T[..., None], strict=True):
        changed = data.facet_of_answer[change]
        for earlier, chance in itertools.islice(zip(combinations, joint, strict=True), len(joint)):
            is_free = (earlier == best).gather(1, changed)[:, 0]  # not changed in this one yet
            combinations.append(earlier.scatter(1, changed, change))
            joint.append(chance * cost * is_free)
    top, order = torch.stack(joint, dim=1).sort(dim=1, descending=True, stable=True)
    choices = torch.stack(combinations, dim=1).take_along_dim(order[:, :count, None], dim=1)
    return choices, top[:, :count]
