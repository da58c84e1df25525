"""The grammatical position of a template's slot, read from the words around it."""

import re
from collections.abc import Container
from enum import StrEnum, auto
from functools import cached_property, lru_cache
from typing import NamedTuple

from trainer import limits
from trainer.data.ontology import Facet
from trainer.language.forms import (
    GRAMMAR,
    WORDS,
    is_adjective,
    is_dated,
    is_measured,
    is_participle,
)
from trainer.language.mentions.topics import naming_roots, root
from trainer.language.mentions.words import ENGLISH, Sentence, is_content
from trainer.language.turns import Act

_NEAR = {
    name: frozenset(words.split() if isinstance(words, str) else words)
    for name, words in GRAMMAR["slots"].items()
}
_COMPARING = {
    side: {phrase for relation, listed in ENGLISH[side].items() if relation for phrase in listed}
    for side in ("before", "after")
}
_UNITS = {word for units in ENGLISH["units"].values() for names in units for word in names.split()}
_LEADS = _NEAR["wanting"] | _NEAR["liking"] | _NEAR["answering"]
OTHER_SLOT = "\ufffc"  # stands for a sentence's other values
_CLAUSE_END = frozenset(".,;:!?()-")
_NEGATION_REACH = 4  # words


class Position(StrEnum):
    NOWHERE = auto()  # a movie that _
    ANSWER = auto()  # maybe _
    VALUE = auto()  # the genre should be _
    WANTED = auto()  # I want _
    LIKED = auto()  # I like _
    OBJECT = auto()  # starring _, or after any other word of which nothing is known
    PLURAL_SUBJECT = auto()  # _ are the best
    NAMED = auto()  # that _ directed
    PLACE = auto()  # near _
    WITHIN = auto()  # in _
    ORIGIN = auto()  # from _
    COMPANY = auto()  # with _
    MEASURE = auto()  # _ long
    DATED = auto()  # released _
    AFTER_ITEM = auto()  # a movie _
    PREDICATE = auto()  # it should be _
    AFTER_SOMETHING = auto()  # something _
    AFTER_A = auto()  # a good _
    AFTER_THE = auto()  # from the _
    AFTER_SOME = auto()  # some _
    BEFORE_ITEM = auto()  # a _ movie
    BEFORE_BARE_ITEM = auto()  # I want _ movie
    BEFORE_LABEL = auto()  # in the _ genre
    BEFORE_QUALITY = auto()  # _ food


_PREPOSITIONS = {
    "in": Position.WITHIN, "during": Position.WITHIN, "from": Position.ORIGIN,
    **dict.fromkeys(["by", "near", "around", "at", "to", "on"], Position.PLACE),
    **dict.fromkeys(["with", "without", "for", "about", "of"], Position.COMPANY),
}  # fmt: skip


class Setting(NamedTuple):
    position: Position
    familiar: bool  # the words around it would suit any value, not only the one that was there
    closed: bool  # only its noun or the end of its clause follows
    neighbours: frozenset[str]  # roots of words that a phrase must not repeat


class SettingReader:
    """Reads the slots of one facet, in a domain that calls an item by the word `item`."""

    def __init__(self, facet: Facet, item: str) -> None:
        self.facet, self._item = facet, item
        self._items = {*WORDS["items"], item}
        self._label = naming_roots(facet)

    def read(self, before: str, after: str, act: Act) -> Setting:
        """Of a slot between these two texts."""
        sentence_before = Sentence(re.split(r"[.!?] ", before)[-1]).words
        left = _clause(sentence_before[::-1])[::-1]
        right = _clause(Sentence(re.sub(r"^-(?=\w)", " ", after)).words)
        labelled = self._label & {*map(root, [*sentence_before, *right])}
        heads = self._heads(left, right)
        negated = act is not Act.EXCLUDE and negation_before(left) is not None
        if negated or self._is_fragment(before, after, left, right):
            position, familiar = Position.NOWHERE, False
        elif heads:
            position, familiar = self._before_noun(left, heads)
        else:
            position, familiar = self._alone(left, right)
            if labelled and position in (Position.ANSWER, Position.WANTED, Position.LIKED):
                position = Position.VALUE
        beside = [word for word in [*left[-1:], *heads[:2]] if is_content(word) and len(word) > 3]
        beside += {self._item} & {*left, *right}
        closed = bool(heads) or not right or right[0] in _NEAR["after_phrases"] | {"please"}
        return Setting(position, familiar, closed, labelled | {*map(root, beside)})

    def _is_fragment(self, before: str, after: str, left: list[str], right: list[str]) -> bool:
        """Has part of the value stayed outside, as in "over _ minutes" and "Steven _"?"""
        if re.search(r"[A-Za-z\d]-?$", before) or re.match(r"[A-Za-z\d]", after):
            return True
        if not is_measured(self.facet):
            firsts, lasts = re.findall(r" ([A-Z]\w+) $", before), re.findall(r"^ ([A-Z]\w+)", after)
            return any(
                word in _name_ends(self.facet.values)[side]
                for side, words in enumerate([firsts, lasts])
                for word in words
                if is_content(word.casefold()) and not self._is_head(word.casefold())
            )
        before_article = left[:-1] if left[-1:] == ["the"] else left
        if _ends_with(before_article, _COMPARING["before"] | _NEAR["parts_of_amounts"]):
            return not _ends_with(left, _NEAR["answering"])  # "how about _"
        units = _UNITS | {self.facet.unit.removesuffix("s")} if self.facet.unit else set()
        has_unit = bool(right) and right[0].removesuffix("s") in units
        return has_unit or any(" ".join(right[:size]) in _COMPARING["after"] for size in (1, 2))

    def _heads(self, left: list[str], right: list[str]) -> list[str]:
        """The words after the slot, if they are a noun that it stands before."""
        words: list[str] = []
        for word in right[:3]:
            if self._is_head(word):
                return [*words, *right[len(words) : len(words) + 2]]
            if word in _NEAR["after_phrases"] or not (is_content(word) or word == OTHER_SLOT):
                break
            words.append(word)
        opened = _determiner(left) in ("a", "an", "the", "any")
        return words if opened and words and not re.search(r"(ed|ing)$", words[0]) else []

    def _is_head(self, word: str) -> bool:
        forms = {word, word.removesuffix("s"), word.removesuffix("es")}
        if forms & (self._items | _NEAR["qualities"] | _NEAR["sorts"]):
            return True
        return root(word) in self._label and not is_participle(word) and word != "acts"

    def _before_noun(self, left: list[str], heads: list[str]) -> tuple[Position, bool]:
        head, determiner = heads[0], _determiner(left)
        led = _ends_with(left, _LEADS)
        familiar = (self._is_head(head) or head == OTHER_SLOT) and (
            led or bool(determiner) or not left or not is_content(left[-1])
        )
        if _before_a_verb(left) or "".join(left[-1:]) == self._item:  # a place that _ food
            return Position.NOWHERE, False
        if head.removesuffix("s") in _NEAR["qualities"] or _ends_with(left, WORDS["intensifiers"]):
            return Position.BEFORE_QUALITY, familiar
        if head == "rated":
            return Position.NAMED, familiar
        if root(head) in self._label or head in _NEAR["sorts"]:
            return Position.BEFORE_LABEL, familiar
        if led and head in self._items - WORDS["mass"]:
            return Position.BEFORE_BARE_ITEM, familiar
        return Position.BEFORE_ITEM, familiar

    def _alone(self, left: list[str], right: list[str]) -> tuple[Position, bool]:
        """The position of a slot that is a whole phrase, and whether it is a familiar one."""
        word, following = "".join(left[-1:]), "".join(right[:1])
        plain = not is_content(following) or following in _NEAR["after_phrases"]
        plain &= following not in ("it", "them", "me", "us", "my", "up", "out", "off")
        precedes_verb = is_participle(following) or following.endswith(("s", "wrote", "did"))
        if following == "s" or (word in ("that", "where", "when", "which") and precedes_verb):
            return Position.NAMED, False
        if _before_a_verb(left):
            return Position.NOWHERE, False
        if following in _NEAR["measures"] and is_measured(self.facet):
            return Position.MEASURE, True
        if not left and following in ("are", "were", "sound", "work"):
            return Position.PLURAL_SUBJECT, True
        if not left or _ends_with(left, _NEAR["answering"]):
            return Position.ANSWER, plain
        if determiner := _determiner(left):
            lead = left[: len(left) - 1 - left[::-1].index(determiner)]
            return _after_determiner(determiner), plain and (not lead or _ends_with(lead, _LEADS))
        for ends, position in [
            (_NEAR["indefinites"], Position.AFTER_SOMETHING),
            (WORDS["intensifiers"], Position.PREDICATE),
            (_NEAR["wanting"], Position.WANTED),
            (_NEAR["liking"], Position.LIKED),
        ]:
            if _ends_with(left, ends):
                return position, plain
        if word in _NEAR["copulas"]:
            return self._after_copula(left), plain
        if word.removesuffix("s") in self._items:
            return Position.NAMED if left[-2:-1] == ["the"] else Position.AFTER_ITEM, plain
        named = left[-2] if word in ("of", "to", "as") and len(left) > 1 else word
        if root(named) in self._label and not is_participle(named) and not is_measured(self.facet):
            is_work = word == "of" and named in WORDS["people"]  # "the director of Jaws"
            return Position.NOWHERE if is_work else Position.VALUE, plain
        return self._after_lead(left, plain)

    def _after_copula(self, left: list[str]) -> Position:
        verbs = _NEAR["copulas"] | _NEAR["auxiliaries"]
        subject = next((word for word in reversed(left) if word not in verbs), "")
        if subject in _NEAR["speakers"] or left[-1] == "im":
            return Position.NOWHERE
        described = subject in _NEAR["described"] or subject.removesuffix("s") in self._items
        return Position.PREDICATE if described or left[-1] == "thats" else Position.VALUE

    def _after_lead(self, left: list[str], plain: bool) -> tuple[Position, bool]:
        """After a preposition or a verb, which suits all values if a phrasing has it too."""
        word, host = left[-1], "".join(left[-2:-1]).removesuffix("s")
        phrased = word in self._leads
        # "A movie for kids" and "a movie about love" say a genre, but no genre can stand there.
        topical = word in ("for", "about") and host in self._items | _NEAR["before_topics"]
        if topical and self._leads and not phrased:
            return Position.NOWHERE, False
        if word in _PREPOSITIONS:
            position = _PREPOSITIONS[word]
            if is_measured(self.facet) and word in ("to", "at"):
                position = Position.VALUE
            elif is_dated(self.facet) and word == "of":
                position = Position.ORIGIN
            return position, plain and phrased
        return Position.DATED if is_dated(self.facet) else Position.OBJECT, plain and phrased

    @cached_property
    def _leads(self) -> set[str]:
        """The words before the value in the facet's phrasings."""
        leads = (Sentence(each.partition("{value}")[0]).words for each in self.facet.phrasings)
        return {word for words in leads for word in words[-1:]}


@lru_cache(limits.FACETS)  # a harvest asks for every sentence
def _name_ends(labels: tuple[str, ...]) -> list[set[str]]:
    """The first and the last words of the labels that have several."""
    names = [words for words in map(str.split, labels) if len(words) > 1]
    return [{words[end] for words in names} for end in (0, -1)]


def _clause(words: list[str]) -> list[str]:
    end = next((at for at, word in enumerate(words) if word in _CLAUSE_END), len(words))
    return [word for word in words[:end] if word not in "\"“”'‘’"]


def _ends_with(words: list[str], phrases: Container[str]) -> bool:
    return any(" ".join(words[-size:]) in phrases for size in (1, 2, 3))


def _determiner(left: list[str]) -> str:
    """The one that the slot belongs to, past any adjectives: the "a" of "a really good _"."""
    for word in reversed(left):
        if word in _NEAR["determiners"]:
            return word
        if word not in WORDS["adjectives"] | WORDS["intensifiers"] and not is_adjective(word):
            break
    return ""


def _after_determiner(word: str) -> Position:
    if word in ("a", "an", "another"):
        return Position.AFTER_A
    if word in ("some", "any", "no", "more"):
        return Position.AFTER_SOME
    return Position.AFTER_THE if word == "the" else Position.NOWHERE


def _before_a_verb(left: list[str]) -> bool:
    host, word = ["", "", *left][-2:]
    if word == "to":
        return host in _NEAR["before_infinitives"] or host.removesuffix("s") in WORDS["items"]
    if word in ("me", "us", "you", "them"):
        return host in _NEAR["causes"]
    return word in _NEAR["before_verbs"] or (word == "feel" and host in ("me", "us", "to"))


def negation_before(words: list[str]) -> int | None:
    """Where the "nothing" of "nothing too _" is. The words in the slot then say the opposite."""
    near = _clause(words[::-1])[:_NEGATION_REACH]
    if {*near} & {"mind", "why", "but", "care", "know"}:
        return None
    back = [at for at, word in enumerate(near, 1) if word in _NEAR["negations"]]
    return len(words) - back[-1] if back else None
