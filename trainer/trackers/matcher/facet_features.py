"""Describes what is said without naming a value: shrugs, yes and no, and offers taken up."""

import itertools
from collections.abc import Iterator
from functools import lru_cache

from trainer.data.ontology import Ontology
from trainer.language.mentions.topics import polar_values
from trainer.language.mentions.words import frequency
from trainer.language.turns import as_list
from trainer.trackers.base import Utterance
from trainer.trackers.matcher.parsing import Parse, Parser
from trainer.trackers.matcher.scorer import Candidate
from trainer.trackers.matcher.wording import VALUE, Clause, Wording

_PLAINNESS = ("named", "related", "hinted")
_HINTED = _PLAINNESS.index("hinted")
_UNREMARKABLE = 5.3  # the frequency of words such as "kind" and "place"


class FacetFeatures:
    def __init__(self, ontology: Ontology, parser: Parser) -> None:
        self._ontology, self._parser = ontology, parser
        self._names = [facet.name for facet in ontology.facets]
        self._polar = {at for at, facet in enumerate(ontology.facets) if polar_values(facet)}
        self._agent_line = lru_cache(1024)(parser.parse)

    def facets(self, parse: Parse, utterance: Utterance, asked: set[int]) -> Iterator[Candidate]:
        """The user may shrug at a facet, or say yes or no to it, without naming a value."""
        named = {facet for found in parse.topics.values() for facet in found}
        shrugs = any(clause.indifference for clause in parse.wording.clauses)
        raised: set[int] = set()
        if shrugs and utterance.agent:
            line = self._agent_line(utterance.agent)
            raised = {f for found in [*line.topics.values(), *line.valued.values()] for f in found}
        declines = parse.wording.cues[:1] in (["NO"], ["NOPE"], ["NOT"])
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
                *(f"about {cue}" for cue in wording.stance_cues(at, at)),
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
            and frequency(word) < _UNREMARKABLE
            for at, word in enumerate(words, clause.start)
        )

    def offers(self, parse: Parse, utterance: Utterance) -> Iterator[Candidate]:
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


def _grams(wording: Wording, clause: Clause) -> list[str]:
    """The clause's words and cues, singly and in pairs."""
    words = [word for word in wording.words[clause.start : clause.stop] if word.isalnum()]
    cues = [cue for cue in clause.cues if cue not in ("STOP", "COMMA")]
    grams = [*words, *cues, f"ALL {' '.join(cues)}"]
    for run in (words, cues):
        grams += [f"{first} {second}" for first, second in itertools.pairwise(run)]
    return grams
