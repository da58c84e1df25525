"""Reads one message with the tracker, and folds it into a person's wishes."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from trainer.agent import Agent
from trainer.chat.facts import Facts, amount, scale_of
from trainer.chat.messages import Doubt, Limits, Wishes
from trainer.data.spec import CALENDAR_YEAR, Kind
from trainer.language.mentions.quantities import QuantityReader
from trainer.language.mentions.scales import Scale
from trainer.language.mentions.words import Sentence
from trainer.language.schemas import questions_for
from trainer.trackers.base import Utterance
from trainer.trackers.tracking import Understanding, understand

COMPARISONS = {False: {1: "above ", -1: "below "}, True: {1: "after ", -1: "before "}}  # for years
ENOUGH_BEYOND = 5  # items
UNSURE, SURE = 0.25, 0.7  # between these, the agent asks before it acts on a value


@dataclass(frozen=True)
class Heard:
    sure: Understanding
    doubts: list[Doubt]  # the likeliest first

    def __bool__(self) -> bool:
        return bool(self.sure.values or self.sure.excluded or self.sure.dontknow or self.doubts)


@torch.no_grad()
def hear(agent: Agent, text: str, question: str | None) -> Heard:
    """Each message is read afresh, since the person may have taken earlier ones back."""
    data, tracker = agent.recommender.data, agent.tracker
    ontology = data.ontology
    if not any(character.isalnum() or character == "$" for character in text):
        return Heard(Understanding({}, {}, []), [])
    said = Utterance(text)
    if question:
        said = Utterance(text, questions_for(ontology.facet(question))[0], (question,))
    memory = tracker.update(tracker.start(1), tracker.read([said]), data.tensor([0]))
    belief = tracker.belief(memory)
    (sure,) = understand(belief, ontology)
    doubts = []
    by_facet = np.split(belief.values[0].cpu().numpy(), ontology.offsets[1:-1])
    for facet, chances in zip(ontology.facets, by_facet, strict=True):
        if (peak := chances.max()) < SURE:
            sure.values.pop(facet.name, None)
            if peak >= UNSURE:
                likely = (
                    np.flatnonzero(chances >= 0.9 * peak) if facet.bounds else [chances.argmax()]
                )
                doubts.append(
                    (peak, Doubt(facet=facet.name, values=[facet.values[v] for v in likely]))
                )
    ranked = [doubt for _, doubt in sorted(doubts, key=lambda pair: -pair[0])]
    # One name under two facets is one thing said, so the likelier reading is in doubt too.
    for name, values in list(sure.values.items()):
        if any(doubt.values == values for doubt in ranked):
            ranked.insert(0, Doubt(facet=name, values=sure.values.pop(name)))
    return Heard(sure, ranked)


def want(wishes: Wishes, facts: Facts, name: str, values: list[str], adding: bool = False) -> None:
    """New values replace a facet's earlier ones, unless the person is `adding` to them."""
    several = facts.ontology.facet(name).kind in (Kind.CATEGORY, Kind.CATEGORIES)
    kept = wishes.values.get(name, []) if adding and several else []
    refused = [value for value in wishes.excluded.get(name, []) if value not in values]
    wishes.forget(name)
    wishes.values[name] = list(dict.fromkeys([*kept, *values]))
    if refused:
        wishes.excluded[name] = refused


def withdraw(wishes: Wishes, name: str, values: list[str]) -> None:
    """Neither want nor refuse these values any longer."""
    for by_facet in (wishes.values, wishes.excluded):
        if left := [value for value in by_facet.pop(name, []) if value not in values]:
            by_facet[name] = left
    if name not in wishes.values:
        wishes.limits.pop(name, None)


def absorb(wishes: Wishes, facts: Facts, heard: Understanding, adding: bool) -> None:
    for name in heard.dontknow:
        wishes.forget(name)
        wishes.dontcare.append(name)
    for name, values in heard.values.items():
        want(wishes, facts, name, values, adding)
    for name, values in heard.excluded.items():
        withdraw(wishes, name, values)
        wishes.dontcare = [other for other in wishes.dontcare if other != name]
        wishes.excluded[name] = [*wishes.excluded.get(name, []), *values]


def go_beyond(
    wishes: Wishes,
    facts: Facts,
    name: str,
    direction: int,
    items: list[int],
    fitting: NDArray[np.bool_],
) -> bool:
    """Wish for more (1) or less (-1) of a facet than `items` have, if any item has.

    The limit is the most extreme of `items` that leaves enough of the `fitting` ones, and at
    least their median.
    """
    facet, numbers = facts.ontology.facet(name), direction * facts.numbers[name]
    known = numbers[items][~np.isnan(numbers[items])]
    steps = np.sort(known if len(known) else [np.nanquantile(numbers, 0.5, method="lower")])
    steps = steps[len(steps) // 2 :]
    roomy = [step for step in steps if (fitting & (numbers > step)).sum() >= ENOUGH_BEYOND]
    limit = float(direction * max(roomy, default=steps[0]))
    phrase = COMPARISONS[facet.unit == CALENDAR_YEAR][direction] + amount(facet, limit)
    edge = math.nextafter(limit, direction * math.inf)
    limits = Limits(phrase=phrase, **{"low" if direction > 0 else "high": edge})
    beyond = facts.within(name, limits)
    values = [value for value in facet.values if (facts.having(name, [value]) & beyond).any()]
    if values:
        want(wishes, facts, name, sorted(values, key=lambda value: scale_of(facet).get(value, 0)))
        if facet.bounds:
            wishes.limits[name] = limits
    return bool(values)


def hold_to_amounts(wishes: Wishes, facts: Facts, heard: Understanding, text: str) -> None:
    """The tracker reads "from 1994" as a decade. Keep the very numbers, where they are finer."""
    sentence = Sentence(text)
    for name, values in heard.values.items():
        facet = facts.ontology.facet(name)
        if not facet.bounds or not (scale := Scale.of(facet)):
            continue
        for quantity in QuantityReader([scale.unit]).read(sentence):
            low, high = scale.interval(quantity)
            reached = [facet.values[place] for place in scale.reached(quantity)]
            if scale.fit(quantity) and reached == values and low < high:
                limits = Limits(
                    low=low if low > -math.inf else None,
                    high=math.nextafter(high, -math.inf) if high < math.inf else None,
                    phrase=sentence.written(quantity.start, quantity.stop),
                )
                binned = facts.having(name, values)
                exact = binned & facts.within(name, limits)
                if exact.any() and exact.sum() < binned.sum():
                    wishes.limits[name] = limits
