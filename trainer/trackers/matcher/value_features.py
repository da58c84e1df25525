"""Describes the mentions of values.

Features speak of how a value was matched and of the words around it, and hardly of the value
itself, so what is learned of one value holds for all.
"""

from collections.abc import Iterator

from trainer.data.ontology import Ontology
from trainer.language.mentions import Match, Mention, Sentence
from trainer.language.mentions.mention import RANK
from trainer.language.mentions.words import frequency, is_content, stem
from trainer.trackers.matcher.parsing import Parse, Parser
from trainer.trackers.matcher.scorer import Candidate
from trainer.trackers.matcher.wording import VALUE, Wording

_PREPOSITIONS = ("by", "with", "in", "from", "at", "near")
_TOPIC_REACH = 6  # words between a value and a word that names its facet


class ValueFeatures:
    def __init__(self, ontology: Ontology, parser: Parser) -> None:
        self._parser = parser
        self._names = [facet.name for facet in ontology.facets]
        self._led_by: dict[str, set[int]] = {}  # the word before a phrasing's value -> facets
        for at, facet in enumerate(ontology.facets):
            for phrasing in facet.phrasings:
                for lead in Sentence(phrasing.partition("{value}")[0]).words[-1:]:
                    if lead != "a":
                        self._led_by.setdefault(lead, set()).add(at)

    def choices(self, parse: Parse, asked: set[int]) -> Iterator[list[Candidate]]:
        in_play = asked.union(*parse.topics.values())
        for rivals in parse.rivals:
            # "Good" is a score only where a score is spoken of.
            group = [
                m
                for m in rivals
                if m.facet in in_play or (m.match, m.detail) != (Match.VAGUE, "any")
            ]
            if group:
                yield list(self._mentions(parse, group, asked))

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
                    wording.stance_cues(first, last),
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
        if parse.topics or asked & facets or lead in _PREPOSITIONS:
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
    same = [other for other, facets in parse.valued.items() if mention.facet in facets]
    for other in [*[n for n in same if n < at][-1:], *[n for n in same if n > at][:1]]:
        side = "followed" if other > at else "preceded"
        between = [*filter(None, parse.wording.cues[min(at, other) + 1 : max(at, other)])]
        yield f"{side} {mention.match}"
        yield from (f"{side} across {cue}" for cue in sorted(set(between)))
