"""The decisions that an utterance calls for, each described by named features.

Features speak of how a value was matched and of the words around it, and hardly of the value
itself, so what is learned of one value holds for all.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from trainer.data.ontology import Ontology
from trainer.language.mentions import Match, Mention, Sentence
from trainer.language.mentions.mention import RANK
from trainer.language.mentions.topics import polar_values
from trainer.language.mentions.words import frequency, is_content, stem
from trainer.language.turns import as_list
from trainer.trackers.base import Utterance
from trainer.trackers.matcher.parsing import Parse, Parser
from trainer.trackers.matcher.wording import VALUE, Clause, Wording

_PLAINNESS = ("named", "related", "hinted")
_HINTED = _PLAINNESS.index("hinted")
_TOPIC_REACH = 6  # words between a value and a word that names its facet


class Stance(IntEnum):
    """What a user may do with a candidate, other than nothing."""

    WANTS = 0  # for a yes/no facet, says yes
    REFUSES = 1  # or says no
    SHRUGS = 2


@dataclass(frozen=True, slots=True)
class Candidate:
    facet: int
    values: tuple[int, ...]  # none where the facet itself is the subject
    stances: tuple[bool, bool, bool]  # which are possible
    features: list[str]
    span: tuple[int, int] | None = None  # in characters


@dataclass(frozen=True, slots=True)
class Decisions:
    """At most one candidate of each choice is meant."""

    choices: list[list[Candidate]]
    adds: bool  # its values join those given earlier: "and also a romance"


class Describer:
    def __init__(self, ontology: Ontology, parser: Parser) -> None:
        self._ontology, self._parser = ontology, parser
        self._names = [facet.name for facet in ontology.facets]
        self._polar = {at for at, facet in enumerate(ontology.facets) if polar_values(facet)}
        self._led_by: dict[str, set[int]] = {}  # the word before a phrasing's value -> facets
        for at, facet in enumerate(ontology.facets):
            for phrasing in facet.phrasings:
                for lead in Sentence(phrasing.partition("{value}")[0]).words[-1:]:
                    if lead != "a":
                        self._led_by.setdefault(lead, set()).add(at)
        self._agent_line = lru_cache(1024)(parser.parse)

    def describe(self, utterance: Utterance) -> Decisions:
        parse = self._parser.parse(utterance.text)
        index = self._ontology.facet_index
        asked = {index[name] for name in utterance.requested if name in index}
        in_play = asked.union(*parse.topics.values())
        groups = [
            [m for m in group if m.facet in in_play or (m.match, m.detail) != (Match.VAGUE, "any")]
            for group in parse.rivals
        ]
        choices = [list(self._mentions(parse, group, asked)) for group in groups if group]
        choices += [[candidate] for candidate in self._facets(parse, utterance, asked)]
        choices += [[candidate] for candidate in self._offers(parse, utterance)]
        cues, words = parse.wording.cues, parse.wording.words
        also = "ALSO" in cues or words[:1] == ["and"] or "too" in words[-2:]
        return Decisions(choices, also and "CHANGE" not in cues)

    def _mentions(self, parse: Parse, group: list[Mention], asked: set[int]) -> Iterator[Candidate]:
        wording, sentence = parse.wording, parse.sentence
        alone = not any(
            is_content(word) and not wording.cues[at]
            for at, word in enumerate(wording.words)
            if not parse.position[group[0].start] <= at <= parse.position[group[0].stop - 1]
        )
        settings: dict[tuple[int, int], tuple[list[str], list[str]]] = {}
        for mention in group:
            first, last = parse.position[mention.start], parse.position[mention.stop - 1]
            if (first, last) not in settings:
                settings[first, last] = (
                    _stance_cues(wording, first, last),
                    _near(wording, first, last),
                )
            stance_cues, near = settings[first, last]
            facet, match = self._names[mention.facet], mention.match
            how = f"{match} {mention.detail}" if mention.detail else str(match)
            request = "asked" if mention.facet in asked else "other" if asked else "unasked"
            topic = _topic_near(parse, mention.facet, first, last)
            features = [
                "mention",
                f"is {how}",
                f"{request}",
                f"{request} {how}",
                f"{request} {match} alone={alone}",
                f"{facet} is {how}",
                f"{facet} {request}",
                *(f"topic {found}" for found in topic),
                *(f"{match} topic {found}" for found in topic[:1]),
                *stance_cues,
                *near,
                *(f"{facet} {word}" for word in near),
                *self._spelling(parse, mention, how),
                *_rivalry(parse, mention, group, asked),
                *self._namesakes(parse, mention, group, asked),
            ]
            if RANK[match] > RANK[Match.TYPO]:
                features += [f"{match} {word}" for word in near[:2]]
            span = sentence.span(mention.start, mention.stop)
            yield Candidate(mention.facet, mention.values, (True, True, False), features, span)

    def _namesakes(
        self, parse: Parse, mention: Mention, group: list[Mention], asked: set[int]
    ) -> list[str]:
        """Where several facets have the name: whose phrasing leads to it, or which comes first."""
        facets = {m.facet for m in group if m[:2] == mention[:2] and m.match is mention.match}
        if len(facets) == 1 or mention.match is Match.QUANTITY:
            return []
        lead = parse.wording.word(parse.position[mention.start] - 1)
        if led := facets & self._led_by.get(lead, set()):
            return [f"its phrasing={mention.facet in led}"]
        if parse.topics or asked & facets:
            return []
        return [f"first of its facets={mention.facet == min(facets)}"]

    def _spelling(self, parse: Parse, mention: Mention, how: str) -> list[str]:
        """Might the words be ordinary English rather than a name?"""
        if mention.match is Match.QUANTITY:
            return [f"{how} words={min(mention.stop - mention.start, 3)}"]
        said = parse.sentence.words[mention.start : mention.stop]
        written, match = parse.sentence.written(mention.start, mention.stop), mention.match
        opens = parse.wording.word(parse.position[mention.start] - 1) in "|.!?"
        case = "lower" if written.islower() else "opening" if opens else "capital"
        phrase = " ".join(said)
        features = [f"said {phrase}", f"said {phrase} for {mention.values[0]}"]
        if len(said) > 1:
            return [
                *features,
                f"{match} several words",
                f"{match} content={any(map(is_content, said))}",
            ]
        common = min(int(frequency(phrase) * 1.5), 9)
        everyday = self._parser.is_everyday(phrase)
        return [
            *features,
            *(f"{match} common>={level}" for level in range(4, common + 1)),
            f"{match} letters={min(len(phrase), 8)}",
            f"no word, letters={min(len(phrase), 8)}" if not common else "a word",
            f"{match} {case} common={common >= 5}",
            f"{match} everyday={everyday}",
            f"{match} {case} content={is_content(phrase)} letter={len(phrase) == 1}",
        ]

    def _facets(self, parse: Parse, utterance: Utterance, asked: set[int]) -> Iterator[Candidate]:
        """The user may shrug at a facet, or say yes or no to it, without naming a value."""
        named = {facet for found in parse.topics.values() for facet in found}
        shrugs = any(clause.indifference for clause in parse.wording.clauses)
        raised: set[int] = set()
        if shrugs and utterance.agent:
            line = self._agent_line(utterance.agent)
            raised = {f for found in [*line.topics.values(), *line.valued.values()] for f in found}
        declines = parse.wording.cues[:1] in (["NO"], ["NOPE"])
        question = self._agent_line(utterance.agent).wording.words[-12:] if declines else []
        possible = asked | raised | (named if shrugs else named & self._polar)
        for facet in sorted(possible):
            polar = facet in self._polar
            kind = "polar" if polar else "facet"
            request = "asked" if facet in asked else "raised" if facet in raised else "unasked"
            given = any(facet in facets for facets in parse.valued.values())
            features = [
                kind,
                f"{kind} {request}",
                f"facet {request} of {len(asked)} given={given}",
                f"facet {self._names[facet]} {request}",
                f"facet given={given}",
                f"{kind} {request} opens with {''.join(parse.wording.cues[:1])}",
                f"{kind} {request} declines={declines} given={given}",
                *(f"declines {word}" for word in question if facet in asked and word.isalpha()),
            ]
            for clause in parse.wording.clauses:
                features += self._clause(parse, clause, facet, kind, request, asked)
            yield Candidate(facet, (), (polar, polar, True), list(dict.fromkeys(features)))

    def _clause(
        self, parse: Parse, clause: Clause, facet: int, kind: str, request: str, asked: set[int]
    ) -> list[str]:
        """What a clause says of a facet depends on whether it names that facet, or another."""
        wording, valued = parse.wording, VALUE in clause.cues
        naming = sorted(
            (_PLAINNESS.index(plainness), at, named)
            for at in range(clause.start, clause.stop)
            for named, plainness in parse.topics.get(at, {}).items()
        )
        # "Who" hints at a facet only where nothing says more: "who directed it".
        naming = (
            [entry for entry in naming if entry[0] < _HINTED]
            or [entry for entry in naming if entry[2] in asked]
            or naming
        )
        own = next((entry for entry in naming if entry[2] == facet), None)
        shrug = clause.indifference
        if shrug == "any" and self._has_strange_word(parse, clause):
            shrug = "any strange"  # "any budget places?" asks for a value that is not known
        if own:
            plainness, at, _ = own
            about = f"about {_PLAINNESS[plainness]}"
            rivalled = naming[0][0] < plainness or (len(parse.topics[at]) > 1 and plainness > 0)
            features = [
                f"{kind} {about}",
                f"{about} {shrug}",
                f"{about} {shrug} rivalled={rivalled} {request}",
                f"about {shrug} valued={valued}",
                f"about {self._names[facet]} by {wording.words[at]} {bool(shrug)}",
                f"about after {wording.word(at - 1)}",
                *(f"about {cue}" for cue in _stance_cues(wording, at, at)),
            ]
            if shrug or kind == "polar":
                features += [f"about {gram}" for gram in _grams(wording, clause)]
            if request == "asked" and not valued:
                features += [f"asked free {shrug}"]
            if kind == "polar":  # its name is wanted or refused as a value would be
                features += [f"polar scope {wording.scopes[at]} {shrug}"]
            return features
        if valued or (naming and (naming[0][0] < _HINTED or request != "asked")):
            return [f"{request} elsewhere {shrug} valued={valued} named={bool(naming)}"]
        features = [f"{request} free {shrug}", f"{kind} {request} free {shrug}"]
        if request == "asked" and (shrug or clause in wording.clauses[:2]):
            grams = _grams(wording, clause)
            features += [f"answer {gram}" for gram in grams]
            features += [f"{kind} answer {gram}" for gram in grams if gram.isupper()]
        return features

    def _has_strange_word(self, parse: Parse, clause: Clause) -> bool:
        words = parse.wording.words[clause.start : clause.stop]
        return any(
            word != VALUE
            and at not in parse.topics
            and word.isalpha()
            and not self._parser.is_everyday(word)
            for at, word in enumerate(words, clause.start)
        )

    def _offers(self, parse: Parse, utterance: Utterance) -> Iterator[Candidate]:
        """The user may take up what the agent proposed."""
        for name, offered in utterance.offered.items():
            pairs = [(name, value) for value in as_list(offered)]
            if pairs and all(pair in self._ontology.value_index for pair in pairs):
                facet = self._ontology.facet_index[name]
                given = any(facet in facets for facets in parse.valued.values())
                features = ["offer", f"offer given={given}", f"offer values={bool(parse.valued)}"]
                features += [f"offer opens with {''.join(parse.wording.cues[:1])}"]
                for clause in parse.wording.clauses[:2]:
                    features += [f"offer {gram}" for gram in _grams(parse.wording, clause)]
                values = tuple(self._ontology.value_index[pair] for pair in pairs)
                yield Candidate(facet, values, (True, False, False), features)


def _stance_cues(wording: Wording, first: int, last: int) -> list[str]:
    """What shows whether the words from `first` to `last` are wanted or refused."""
    before, after = wording.before(first), wording.after(last)
    scope = wording.scopes[first]
    return [
        f"scope {scope}",
        f"scope {scope} after {wording.word(first - 1)}",
        f"scope {scope} then {after[0]}",
        *(f"before {' '.join(before[:length])}" for length in range(1, len(before) + 1)),
        *(f"after {' '.join(after[:length])}" for length in range(1, len(after) + 1)),
    ]


def _near(wording: Wording, first: int, last: int) -> list[str]:
    left, right = wording.word(first - 1), wording.word(last + 1)
    left2, right2 = wording.word(first - 2), wording.word(last + 2)
    return [
        f"left {left}",
        f"right {right}",
        f"left {left2} {left}",
        f"right {right} {right2}",
        *(f"earlier {stem(w)}" for w in (left2, wording.word(first - 3)) if is_content(w)),
        *(f"later {stem(w)}" for w in (right2,) if is_content(w)),
    ]


def _topic_near(parse: Parse, facet: int, first: int, last: int) -> list[str]:
    """Is the mention's facet, or another, named near it with no other value in between?"""
    found = []
    for side, places in [
        ("left", range(first - 1, max(first - _TOPIC_REACH, 0) - 1, -1)),
        ("right", range(last + 1, min(last + _TOPIC_REACH + 1, len(parse.wording.words)))),
    ]:
        apart = False
        for distance, at in enumerate(places):
            cue = parse.wording.cues[at]
            if cue in (VALUE, "STOP"):
                break
            apart |= cue in ("COMMA", "AND", "BUT")
            if named := parse.topics.get(at):
                whose = named.get(facet) or ("none" if "hinted" in named.values() else "another")
                found.append((facet not in named, apart, distance, f"{whose} {side} {apart}"))
    found.sort()
    if not found:
        return ["none"]
    nearest = f"{found[0][3]} {min(found[0][2], 2)}"
    return [nearest, *sorted({entry[3] for entry in found})]


def _rivalry(
    parse: Parse, mention: Mention, group: list[Mention], asked: set[int]
) -> Iterator[str]:
    """How the mention compares with others of the same words, and of the same facet."""
    leader = group[0]
    if mention.stop - mention.start < leader.stop - leader.start:
        yield f"inside {leader.match}"
        yield f"{mention.match} inside {leader.match} same={mention.facet == leader.facet}"
    elif mention.match is not leader.match:
        yield f"{mention.match} behind {leader.match}"
    if mention.facet not in asked and any(other.facet in asked for other in group):
        yield "a rival was asked for"
    if sum(other.facet == mention.facet for other in group) > 2:
        yield f"{mention.match} of many"
    at = parse.position[mention.start]
    for other, facets in parse.valued.items():
        if mention.facet in facets and other != at:
            side = "followed" if other > at else "preceded"
            between = [*filter(None, parse.wording.cues[min(at, other) + 1 : max(at, other)])]
            yield f"{side} {mention.match}"
            yield from (f"{side} across {cue}" for cue in sorted(set(between)))


def _grams(wording: Wording, clause: Clause) -> list[str]:
    """The clause's words and cues, singly and in pairs."""
    words = [word for word in wording.words[clause.start : clause.stop] if word.isalnum()]
    cues = [cue for cue in clause.cues if cue not in ("STOP", "COMMA")]
    grams = [*words, *cues, f"ALL {' '.join(cues)}"]
    for run in (words, cues):
        grams += [f"{first} {second}" for first, second in itertools.pairwise(run)]
    return grams
