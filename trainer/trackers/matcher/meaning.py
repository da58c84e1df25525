"""What a turn says, as probabilities of values and facets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from trainer.data.ontology import NO, YES, Ontology
from trainer.data.spec import Kind
from trainer.language.mentions.topics import polar_values
from trainer.trackers.matcher.scorer import Decisions

NEGLIGIBLE = 0.002
SURELY_MEANT, LEAD = 0.8, 0.55
MOST_VALUES = 32  # of one turn; the likeliest are kept
Wish = dict[tuple[int, ...], float]  # rival values, or runs of bins, and their probabilities


@dataclass(frozen=True)
class Meaning:
    """What one turn says."""

    values: dict[int, tuple[float, float]] = field(default_factory=dict)  # wanted, refused
    # Stated, shrugged at, and how far its earlier values are replaced.
    facets: dict[int, tuple[float, float, float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Reading:
    """The meanings of many turns."""

    values: Tensor  # [utterances, places]: the few values that each speaks of
    stances: Tensor  # [utterances, places, 2]: wanted and refused; 0 in the padding
    facets: Tensor  # [utterances, facets, 3]: as in `Meaning`


class Decoder:
    def __init__(self, ontology: Ontology, device: torch.device) -> None:
        self._ontology, self._device = ontology, device
        self._polar = [
            {said: ontology.value_index[facet.name, v] for said, v in polar_values(facet).items()}
            for facet in ontology.facets
        ]

    def meaning(self, decisions: Decisions, rows: Iterator[list[float]]) -> Meaning:
        """One turn, taking from `rows` the probabilities of each candidate's stances."""
        refused: dict[int, float] = defaultdict(float)
        wishes: dict[int, list[Wish]] = defaultdict(list)
        shrugs: dict[int, float] = {}
        for choice in decisions.choices:
            wished: dict[int, Wish] = defaultdict(lambda: defaultdict(float))
            for candidate, (wants, refuses, shrug) in zip(choice, rows, strict=False):
                facet = candidate.facet
                if candidate.values:
                    wished[facet][candidate.values] += wants
                    for value in candidate.values:
                        refused[value] = max(refused[value], refuses)
                else:
                    shrugs[facet] = shrug
                    for said, share in ((YES, wants), (NO, refuses)):
                        if said in self._polar[facet]:
                            wished[facet][(self._polar[facet][said],)] += share
            for facet, wish in _with_a_leader(wished).items():
                wishes[facet].append(wish)
        meaning, wanted = Meaning(), {}
        for facet in wishes.keys() | shrugs.keys():
            values, stated = _combined(wishes[facet])
            shrug = shrugs.get(facet, 0.0)
            if stated + shrug > 1:  # separate choices, which cannot both be right
                either = stated * (1 - shrug) + shrug * (1 - stated)
                kept = stated * (1 - shrug) / either if either else 1.0
                values = {value: share * kept / stated for value, share in values.items()}
                stated, shrug = kept, 1 - kept
            adds = decisions.adds and self._ontology.facets[facet].kind is Kind.CATEGORIES
            meaning.facets[facet] = stated, shrug, shrug + stated * (not adds)
            wanted.update(values)
        stances = {v: (wanted.get(v, 0.0), refused[v]) for v in sorted({*wanted, *refused})}
        for value in sorted(stances, key=lambda value: -max(stances[value]))[:MOST_VALUES]:
            if max(stances[value]) > NEGLIGIBLE:
                meaning.values[value] = stances[value]
        return meaning

    def reading(self, turns: Sequence[Meaning]) -> Reading:
        places = max((len(turn.values) for turn in turns), default=0)
        values = np.zeros((len(turns), places), np.int64)
        stances = np.zeros((len(turns), places, 2), np.float32)
        facets = np.zeros((len(turns), self._ontology.n_facets, 3), np.float32)
        for row, turn in enumerate(turns):
            for place, (value, stance) in enumerate(turn.values.items()):
                values[row, place], stances[row, place] = value, stance
            for facet, shares in turn.facets.items():
                facets[row, facet] = shares
        parts = values, stances, facets
        return Reading(*(torch.as_tensor(part, device=self._device) for part in parts))


def _with_a_leader(wished: dict[int, Wish]) -> dict[int, Wish]:
    """A name that is surely meant, but could be a director, an actor or a writer, must not come
    out as unlikely for all three. Its likeliest facet gets a little more than even odds."""
    shares = {facet: sum(wish.values()) for facet, wish in wished.items()}
    total, most = sum(shares.values()), max(shares.values(), default=0)
    if total < SURELY_MEANT or most >= LEAD:
        return wished
    leader = max(shares, key=shares.__getitem__)
    scales = dict.fromkeys(shares, (total - LEAD) / (total - most)) | {leader: LEAD / most}
    return {f: {run: share * scales[f] for run, share in wished[f].items()} for f in wished}


def _combined(wishes: list[Wish]) -> tuple[dict[int, float], float]:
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
