"""Reads one message with the tracker, and folds it into a person's wishes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from rapidfuzz import fuzz

from trainer.agents.facets.base import FacetAgent
from trainer.chat.facts import Facts
from trainer.chat.messages import Doubt, Wishes
from trainer.chat.moves import has_cue
from trainer.data.ontology import Facet, Ontology
from trainer.data.spec import Kind
from trainer.language.mentions.quantities import Quantity, QuantityReader
from trainer.language.mentions.scales import Scale
from trainer.language.mentions.words import Sentence
from trainer.language.schemas import questions_for
from trainer.trackers.base import Utterance
from trainer.trackers.tracking import Understanding, belief_after, understand

UNSURE, SURE = 0.25, 0.7  # between these, the agent asks before it acts on a value
SURE_OF_BOUND = 0.1  # for a phrase such as "at least 4 stars", which is seldom anything but a wish


@dataclass(frozen=True)
class Heard:
    sure: Understanding
    doubts: list[Doubt]  # the likeliest first

    @property
    def says_something(self) -> bool:
        return bool(self.sure.values or self.sure.excluded or self.sure.dontknow)


@torch.no_grad()
def hear(agent: FacetAgent, text: str, question: str | None) -> Heard:
    """Each message is read afresh, since the person may have taken earlier ones back."""
    ontology = agent.recommender.data.ontology
    if not any(character.isalnum() or character == "$" for character in text):
        return Heard(Understanding({}, {}, []), [])
    said = Utterance(text)
    if question:
        said = Utterance(text, questions_for(ontology.facet(question))[0], (question,))
    belief = belief_after(agent.tracker, said)
    (sure,) = understand(belief, ontology)
    bounded = _facets_bounded(ontology, text)
    doubts = []
    by_facet = np.split(belief.values[0].cpu().numpy(), ontology.offsets[1:-1])
    for facet, chances in zip(ontology.facets, by_facet, strict=True):
        if (peak := chances.max()) < SURE:
            sure.values.pop(facet.name, None)
            likely = np.flatnonzero(chances >= 0.9 * peak) if facet.bounds else [chances.argmax()]
            values = [facet.values[value] for value in likely]
            if facet.name in bounded and peak >= SURE_OF_BOUND:
                sure.values[facet.name] = values
            elif peak >= UNSURE:
                doubts.append((peak, Doubt(facet=facet.name, values=values)))
    doubts.sort(key=lambda pair: -pair[0])
    peaks, ranked = [peak for peak, _ in doubts], [doubt for _, doubt in doubts]
    # "French" is surely meant, and its language and its country lead to much the same items.
    if len(ranked) == 2 and sum(peaks) >= SURE and _are_akin(*ranked):
        return Heard(replace(sure, values=sure.values | {ranked[0].facet: ranked[0].values}), [])
    # One name under two facets is one thing said, so the likelier reading is in doubt too.
    for name, values in list(sure.values.items()):
        if any(doubt.values == values for doubt in ranked):
            ranked.insert(0, Doubt(facet=name, values=sure.values.pop(name)))
    return Heard(sure, ranked)


def _facets_bounded(ontology: Ontology, text: str) -> set[str]:
    """Those for which `text` has a bound that suits no other facet as well."""
    suited: dict[Quantity, list[str]] = {}
    for facet, scale, amount in amounts_in(ontology, Sentence(text)):
        if amount.relation and scale.fit(amount) in ("unit", "edge"):
            suited.setdefault(amount, []).append(facet.name)
    return {names[0] for names in suited.values() if len(names) == 1}


def _are_akin(first: Doubt, second: Doubt) -> bool:
    """Are they forms of one word, yet not one name in two roles?"""
    names = first.values[0], second.values[0]
    return 50 <= fuzz.ratio(*names) < 100 and all(map(str.isalpha, names))


def amounts_in(ontology: Ontology, sentence: Sentence) -> Iterator[tuple[Facet, Scale, Quantity]]:
    for facet in ontology.facets:
        if facet.bounds and (scale := Scale.of(facet)):
            for quantity in QuantityReader([scale.unit]).read(sentence):
                if scale.fit(quantity):
                    yield facet, scale, quantity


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
    if not {*values} & {*wishes.values.get(name, []), *wishes.excluded.get(name, [])}:
        return
    for by_facet in (wishes.values, wishes.excluded):
        if left := [value for value in by_facet.pop(name, []) if value not in values]:
            by_facet[name] = left
    if name not in wishes.values:
        wishes.limits.pop(name, None)


def absorb(wishes: Wishes, facts: Facts, heard: Understanding, text: str) -> None:
    adding = has_cue("add", text) and not has_cue("change", text)
    for name in heard.dontknow:
        wishes.forget(name)
        wishes.dontcare.append(name)
    for name, values in heard.values.items():
        want(wishes, facts, name, values, adding)
        if len(wishes.values[name]) > 1 and not has_cue("either", text):
            wishes.together.append(name)
    for name, values in heard.excluded.items():
        withdraw(wishes, name, values)
        wishes.dontcare = [other for other in wishes.dontcare if other != name]
        wishes.excluded[name] = [*wishes.excluded.get(name, []), *values]
