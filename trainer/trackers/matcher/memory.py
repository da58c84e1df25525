"""What a turn says, as probabilities, and how that changes a dialogue's memory."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from trainer.data.ontology import NO, YES, Ontology
from trainer.data.spec import Kind
from trainer.language.mentions.topics import polar_values
from trainer.trackers.base import Belief
from trainer.trackers.matcher.features import Decisions

NEGLIGIBLE = 0.002
MOST_ENTRIES = 64  # of one turn; the likeliest are kept


@dataclass(frozen=True)
class Reading:
    """For each utterance, the few entries of the layout that are not zero."""

    columns: Tensor  # [utterances, entries]
    amounts: Tensor  # [utterances, entries]; 0 in the padding


class Layout:
    """A memory is values, exclusions, stated facets and shrugs, end to end.

    A turn has the same four parts, and a fifth: how far it replaces each facet's earlier values.
    """

    def __init__(self, ontology: Ontology, device: torch.device) -> None:
        self._ontology, self._device = ontology, device
        self._sizes = [ontology.n_values] * 2 + [ontology.n_facets] * 3
        _, self._excluded, self._stated, self._shrugged, self._replaces, self._width = np.cumsum(
            [0, *self._sizes]
        ).tolist()
        self._facet_of_value = torch.as_tensor(ontology.facet_of_value, device=device)
        self._polar = [
            {
                meaning: (ontology.value_index[facet.name, v],)
                for meaning, v in polar_values(facet).items()
            }
            for facet in ontology.facets
        ]

    def entries(self, decisions: Decisions, rows: Iterator[list[float]]) -> dict[int, float]:
        """One turn's entries, taking from `rows` the stances' probabilities of each candidate."""
        entries: dict[int, float] = defaultdict(float)
        wishes: dict[int, list[dict[tuple[int, ...], float]]] = defaultdict(list)
        shrugs: dict[int, float] = {}
        for choice in decisions.choices:
            wished: dict[int, dict[tuple[int, ...], float]] = defaultdict(
                lambda: defaultdict(float)
            )
            for candidate, (wants, refuses, shrug) in zip(choice, rows, strict=False):
                facet = candidate.facet
                if candidate.values:
                    wished[facet][candidate.values] += wants
                    for value in candidate.values if refuses > NEGLIGIBLE else ():
                        entries[self._excluded + value] += refuses
                else:
                    shrugs[facet] = shrug
                    for meaning, share in ((YES, wants), (NO, refuses)):
                        if meaning in self._polar[facet]:
                            wished[facet][self._polar[facet][meaning]] += share
            for facet, wish in wished.items():
                wishes[facet].append(wish)
        for facet in wishes.keys() | shrugs.keys():
            values, stated = _combined(wishes[facet])
            shrug = shrugs.get(facet, 0.0)
            if stated + shrug > 1:  # separate choices, which cannot both be right
                either = stated * (1 - shrug) + shrug * (1 - stated)
                kept = stated * (1 - shrug) / either if either else 1.0
                values = {value: share * kept / stated for value, share in values.items()}
                stated, shrug = kept, 1 - kept
            adds = decisions.adds and self._ontology.facets[facet].kind is Kind.CATEGORIES
            entries.update(values)
            entries[self._stated + facet], entries[self._shrugged + facet] = stated, shrug
            entries[self._replaces + facet] = shrug + stated * (not adds)
        return {column: min(amount, 1) for column, amount in entries.items() if amount > NEGLIGIBLE}

    def reading(self, turns: Sequence[dict[int, float]]) -> Reading:
        width = min(max(map(len, turns), default=0), MOST_ENTRIES)
        columns = np.zeros((len(turns), width), np.int64)
        amounts = np.zeros((len(turns), width), np.float32)
        for row, entries in enumerate(turns):
            kept = sorted(entries, key=lambda c: (c < self._stated, -entries[c]))[:width]
            columns[row, : len(kept)] = kept
            amounts[row, : len(kept)] = [entries[column] for column in kept]
        return Reading(*(torch.as_tensor(x, device=self._device) for x in (columns, amounts)))

    def start(self, dialogues: int) -> Tensor:
        return torch.zeros(dialogues, self._replaces, device=self._device)

    def update(self, memory: Tensor, reading: Reading, rows: Tensor) -> Tensor:
        turn = memory.new_zeros(len(memory), self._width)
        turn.scatter_add_(1, reading.columns[rows], reading.amounts[rows])
        wants, refuses, states, shrugs, replaces = turn.split(self._sizes, dim=1)
        before = self.belief(memory)
        kept = before.values * (1 - replaces).index_select(1, self._facet_of_value)
        values = (wants + kept * (1 - refuses)).clamp_(max=1)
        excluded = torch.maximum(refuses, before.excluded * (1 - wants))
        silent = (1 - states - shrugs).clamp_(min=0)
        # A facet whose only value has just been refused is open again.
        support = torch.zeros_like(states).index_add_(1, self._facet_of_value, values)
        stated = torch.minimum(states + silent * before.stated, support)
        return torch.cat([values, excluded, stated, shrugs + silent * before.dontknow], dim=1)

    def belief(self, memory: Tensor) -> Belief:
        values, excluded, stated, dontknow = memory.split(self._sizes[:-1], dim=1)
        return Belief(values=values, stated=stated, dontknow=dontknow, excluded=excluded)


def _combined(wishes: list[dict[tuple[int, ...], float]]) -> tuple[dict[int, float], float]:
    """A facet's values from separate mentions, and the probability that there is any."""
    values: dict[int, float] = {}
    unstated = 1.0
    for wish in wishes:
        unstated *= max(1 - sum(wish.values()), 0)
        shares: dict[int, float] = defaultdict(float)
        for run, share in wish.items():
            for value in run:
                shares[value] += share
        for value, share in shares.items():
            values[value] = 1 - (1 - values.get(value, 0)) * (1 - share)
    # "A short one, under 90 minutes" means where the two ranges meet.
    runs = [set(run) for wish in wishes for run, share in wish.items() if share > 0.5]
    if len(runs) > 1 and (common := set.intersection(*runs)):
        values = {value: values[value] for value in common}
    return values, 1 - unstated
