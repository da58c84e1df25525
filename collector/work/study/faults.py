"""Finds the turns that an agent misread, and what they may have meant.

A worker describes a known target, so whatever they say should be one of its values.
"""

from collections.abc import Mapping
from typing import NamedTuple

from collector.core.database import Json
from collector.models.studies import Fault, StudyTurn
from trainer.data.ontology import Ontology
from trainer.data.spec import Kind
from trainer.language.mentions import Match, MentionFinder, Sentence
from trainer.language.mentions.words import is_content
from trainer.language.turns import Schema

Facets = Mapping[str, list[str]]  # a target's values
MOST_GUESSES = 3  # each costs two votes or more, and among more equals none is likely


class Meaning(NamedTuple):
    facet: str
    value: str | None  # None: the worker does not know, or does not care

    @property
    def key(self) -> str:
        return f"{self.facet}={self.value or ''}"


def news(before: Json | None, now: Json) -> Json:
    """What one turn added to an understanding."""
    before = before or {"values": {}, "excluded": {}, "dontknow": []}
    heard: Json = {"dontknow": [name for name in now["dontknow"] if name not in before["dontknow"]]}
    for part in ("values", "excluded"):
        heard[part] = {
            name: [value for value in values if value not in old] or values  # a narrowed range
            for name, values in now[part].items()
            if values != (old := before[part].get(name, []))
        }
    return heard


def contradictions(heard: Json, target: Facets) -> set[str]:
    """The facets of which the agent heard something that is not true of the target."""

    def overlaps(part: str, name: str) -> bool:
        return not set(heard[part][name]).isdisjoint(target.get(name, []))

    return (
        {name for name in heard["values"] if not overlaps("values", name)}
        | {name for name in heard["excluded"] if overlaps("excluded", name)}
        | {name for name in heard["dontknow"] if name in target}
    )


def fault_in(heard: Json, requested: str | None, target: Facets) -> Fault | None:
    if contradictions(heard, target):
        return Fault.CONTRADICTS
    about = _facets_in(heard)
    return None if (requested in about if requested else about) else Fault.NOT_UNDERSTOOD


class Guesser:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology, self.finder = ontology, MentionFinder(ontology, {})

    def meanings(self, turn: StudyTurn) -> tuple[list[Meaning], list[Meaning]]:
        """What a misread turn likely meant, if anything shows that, and all else that it may have.

        A value is likely if the text hints at it, or its facet was asked for or misheard.
        """
        target: Facets = turn.dialogue.task.content["facets"]
        heard, understood = turn.heard or {}, turn.understood or {}
        wrong = contradictions(heard, target)
        settled = _facets_in(understood) - contradictions(understood, target) - wrong
        sentence = Sentence(turn.text)
        # A vague word proves nothing: "good" fits any high rating, and "good morning" too.
        hints = [found for found in self.finder.find(sentence) if found.match is not Match.VAGUE]
        mentioned = {value for found in hints for value in found.values}
        has_content = any(map(is_content, sentence.words))  # unlike "oh, hi there"
        evidence: dict[Meaning, int] = {}
        for name, values in target.items():
            may_answer = has_content or self.ontology.facet(name).kind is Kind.YES_NO
            for value in values:
                named = self.ontology.value_index[name, value] in mentioned
                clues = 2 * named + 2 * (name == turn.requested and may_answer) + (name in wrong)
                evidence[Meaning(name, value)] = -1 if name in settled else clues
        for name in wrong | ({turn.requested} if turn.requested else set()):
            fits = name not in target and name == turn.requested and name not in settled
            evidence[Meaning(name, None)] = 2 if fits else -1
        ranked = sorted(evidence, key=lambda meaning: -evidence[meaning])
        best = [each for each in ranked if evidence[each] == evidence[ranked[0]] > 0]
        return (best, ranked[len(best) :]) if len(best) <= MOST_GUESSES else ([], ranked)


def schema_of(turn: StudyTurn, meaning: Meaning) -> Schema:
    """The turn's label: `meaning`, with whatever the agent rightly heard beside it."""
    heard = turn.heard or {}
    dropped = {meaning.facet, *contradictions(heard, turn.dialogue.task.content["facets"])}
    inform, exclude = (
        {name: v[0] if len(v) == 1 else v for name, v in heard[part].items() if name not in dropped}
        for part in ("values", "excluded")
    )
    dontknow = [name for name in heard["dontknow"] if name not in dropped]
    return Schema(
        agent=turn.question,
        requested=[turn.requested] if turn.requested else [],
        inform=({meaning.facet: meaning.value} if meaning.value else {}) | inform,
        exclude=exclude,
        dontknow=dontknow if meaning.value else [meaning.facet, *dontknow],
    )


def _facets_in(understanding: Json) -> set[str]:
    return {name for part in understanding.values() for name in part}
