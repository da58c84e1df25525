"""Finds values by their labels and aliases: whole, inflected, mistyped, shortened or in part."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, reduce
from typing import NamedTuple

from trainer.data.ontology import Ontology
from trainer.language.mentions.mention import RANK, Aliases, Match, Mention
from trainer.language.mentions.topics import polar_values
from trainer.language.mentions.words import (
    CACHED_WORDS,
    ENGLISH,
    EVERYDAY,
    PUNCTUATION,
    Sentence,
    Speller,
    frequency,
    is_content,
    stem,
    without_marks,
)

ROOT = 4  # letters that a derived word shares with its name, at least
_ENDINGS = ("es", "er", "est")
_SYNONYMS: dict[str, list[str]] = {
    word: others for words, others in ENGLISH["synonyms"].items() for word in words.split()
}


class Name(NamedTuple):
    words: tuple[str, ...]
    facet: int
    values: tuple[int, ...]
    detail: str  # "alias", or nothing for the label


class NameIndex:
    def __init__(self, ontology: Ontology, aliases: Aliases) -> None:
        self._whole: dict[str, list[Name]] = defaultdict(list)
        self._initials: dict[str, list[Name]] = defaultdict(list)
        self._holding: dict[str, list[tuple[Name, int]]] = defaultdict(list)
        for name in _names(ontology, aliases):
            self._whole[reduce(_joined, name.words, "")].append(name)
            if ontology.facets[name.facet].bounds and not name.detail:
                continue  # a near miss of "under 90 minutes" is another quantity
            for position, word in enumerate(name.words):
                self._holding[word].append((name, position))
            if len(name.words) > 1 and not name.detail:
                for letters in _initials(name.words):
                    self._initials[letters].append(name)
        self.words = frozenset(word for word in self._holding if len(word) > 3)
        self._beginnings = {key[:end] for key in self._whole for end in range(1, len(key) + 1)}
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._by_beginning: dict[str, list[str]] = defaultdict(list)
        for word in filter(str.isalpha, self._holding):
            self._by_stem[stem(word)].append(word)
            self._by_beginning[word[:3]].append(word)
        self._speller = Speller(self._holding)
        self._resembled = lru_cache(CACHED_WORDS)(self._find_resembled)

    def whole(self, sentence: Sentence) -> Iterator[Mention]:
        """Names said in full, however they are spaced and punctuated."""
        words = sentence.words
        for start, first in enumerate(words):
            if first not in self._beginnings:
                continue
            key = ""
            for at in range(start, len(words)):
                if words[at] in PUNCTUATION:
                    continue
                key = _joined(key, words[at])
                if key not in self._beginnings:
                    break
                for name in self._whole.get(key, ()):
                    said = without_marks(words[start : at + 1])
                    if said == name.words or any(map(is_content, said)):  # "us" + "a" is no USA
                        yield Mention(start, at + 1, *name[1:3], Match.EXACT, name.detail)

    def approximate(self, sentence: Sentence, settled: set[int]) -> set[Mention]:
        """Names said in any other way, apart from the words at the `settled` positions."""
        places = [at for at, word in enumerate(sentence.words) if word not in PUNCTUATION]
        said = [self._resembled(sentence.words[at]) for at in places]
        found: set[Mention] = set()
        for anchor, at in enumerate(places):
            word = sentence.words[at]
            if at in settled:
                continue
            found.update(self._by_initials(sentence, at))
            if not is_content(word):
                continue
            for resembled in said[anchor]:
                for name, position in self._holding[resembled]:
                    shift = anchor - position
                    first, last = _matching_run(name.words, position, said, shift)
                    ways = [said[shift + n][name.words[n]] for n in range(first, last + 1)]
                    run = [sentence.words[n] for n in places[shift + first : shift + last + 1]]
                    if _is_coincidence(run, ways):
                        continue
                    if likeness := _likeness(name, first, last, ways, word):
                        start, stop = places[shift + first], places[shift + last] + 1
                        found.add(Mention(start, stop, name.facet, name.values, *likeness))
        return found

    def _by_initials(self, sentence: Sentence, at: int) -> Iterator[Mention]:
        words, stop = sentence.words, at + 1
        letters = words[at]
        while len(words[at]) == 1 and words[stop : stop + 1] == ["."]:  # "L.A."
            if len("".join(words[stop + 1 : stop + 2])) != 1 or not words[stop + 1].isalpha():
                break
            letters, stop = letters + words[stop + 1], stop + 2
        exact, longer = self._initials.get(letters), self._initials.get(letters[:-1])
        if exact or longer:
            shouted = sentence.written(at, stop).isupper() and not sentence.text.isupper()
            if shouted or stop > at + 1 or frequency(letters) < EVERYDAY:
                for name in exact or longer or ():
                    # A code may add a later letter of the name to its initials: "NYK".
                    if exact or (len(letters) == 3 and letters[-1] in name.words[-1][1:]):
                        detail = "initials" if exact else "code"
                        yield Mention(at, stop, *name[1:3], Match.ABBREVIATED, detail)

    def _find_resembled(self, word: str) -> dict[str, Match]:
        """The words of names that `word` may stand for, each with the closest likeness."""
        found: dict[str, Match] = {}
        if is_content(word) and word.isalpha():
            for other in self._by_beginning.get(word[:3], ()):
                shared = len(os.path.commonprefix([word, other]))  # noqa: RUF071
                lengths = len(word), len(other)
                if shared == len(word):
                    found[other] = Match.ABBREVIATED
                elif shared >= max(ROOT, min(lengths) - 2, max(lengths) - 4):
                    found[other] = Match.DERIVED
            slips = dict.fromkeys(self._speller.near(word), Match.TYPO)
            stems = dict.fromkeys(self._by_stem.get(stem(word), ()), Match.STEMMED)
            found |= slips | stems if frequency(word) else stems | slips
            found |= {other: Match.INFLECTED for other in found if _is_inflection(word, other)}
        if word in self._holding:
            found[word] = Match.EXACT
        return found


def _is_inflection(first: str, second: str) -> bool:
    """Is either the plural, comparative or superlative of the other?"""
    one, many = sorted([first, second], key=len)
    bases = one, one.removesuffix("e"), re.sub("y$", "i", one)
    return many == f"{one}s" or any(many == base + end for base in bases for end in _ENDINGS)


def _names(ontology: Ontology, aliases: Aliases) -> list[Name]:
    names: dict[tuple[tuple[str, ...], int, int | None], Name] = {}
    polar = [polar_values(facet) for facet in ontology.facets]
    taken = {value.casefold() for value in ontology.values}
    for (facet_name, value), index in ontology.value_index.items():
        facet = ontology.facet_index[facet_name]
        labels = [] if polar[facet] else [value]
        synonyms = [word for word in _SYNONYMS.get(value.casefold(), ()) if word not in taken]
        for phrase in [*labels, *aliases.get((facet_name, value), ()), *synonyms]:
            words = without_marks(Sentence(phrase).words)
            detail = "" if phrase in labels else "alias"
            # Bins that share an alias are meant together; categories that do are rivals.
            together = bool(detail and ontology.facets[facet].bounds)
            key = words, facet, None if together else index
            name = names.setdefault(key, Name(words, facet, (), detail))
            names[key] = name._replace(values=tuple(sorted({*name.values, index})))
    for name in list(names.values()):
        for words in _short_forms(name.words) if not ontology.facets[name.facet].bounds else ():
            names.setdefault(
                (words, name.facet, name.values[0]), name._replace(words=words, detail="alias")
            )
    return [name for name in names.values() if name.words]


def _short_forms(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if words[-1:] == ("s",):  # "children's"
        yield words[:-1]
    if len(words) == 3 and all(map(str.isalpha, words)):
        if len(words[1]) == 1 and words[1] != "s":  # "Samuel L. Jackson"
            yield words[::2]
        elif len(words[1]) < 4 and is_content(words[1]):  # "Robert De Niro"
            yield words[1:]


def _joined(key: str, word: str) -> str:
    """Spacing does not count, except between numbers: "1-2" is not "12"."""
    return f"{key} {word}" if key[-1:].isdigit() and word[0].isdigit() else key + word


def _initials(words: tuple[str, ...]) -> set[str]:
    choices = (words, [word for word in words if is_content(word)])
    letters = {"".join(word[0] for word in chosen) for chosen in choices}
    return {initials for initials in letters if len(initials) > 1 and initials.isalpha()}


def _matching_run(
    words: tuple[str, ...], position: int, said: list[dict[str, Match]], shift: int
) -> tuple[int, int]:
    """The first and last of a name's words around `position` that the sentence follows."""
    first = last = position
    while first > 0 and shift + first > 0 and words[first - 1] in said[shift + first - 1]:
        first -= 1
    while (
        last + 1 < len(words)
        and shift + last + 1 < len(said)
        and words[last + 1] in said[shift + last + 1]
    ):
        last += 1
    if last - first + 1 < len(words):  # a part neither starts nor ends with "of" or "the"
        while first < position and not is_content(words[first]):
            first += 1
        while last > position and not is_content(words[last]):
            last -= 1
    return first, last


def _is_coincidence(run: list[str], ways: list[Match]) -> bool:
    """Short everyday words are meant as they stand: "ten years" is no slip for Ted Sears."""
    return all(
        way is Match.TYPO and len(word) < 6 and frequency(word) > EVERYDAY + 1
        for word, way in zip(run, ways, strict=True)
    )


def _likeness(
    name: Name, first: int, last: int, ways: list[Match], word: str
) -> tuple[Match, str] | None:
    """What kind of mention a run of a name's words is, if it is one at all."""
    weakest = max(ways, key=RANK.__getitem__)
    alone = first == last
    if alone and weakest is Match.TYPO and len(word) < 3:
        return None
    if last - first + 1 == len(name.words):
        return None if weakest is Match.EXACT else (weakest, name.detail)
    if name.detail or (alone and (len(word) < 3 or not word.isalpha())):
        return None
    slip = weakest is Match.TYPO and len(word) > 4 and frequency(word) < EVERYDAY
    if alone and not slip and RANK[weakest] > RANK[Match.INFLECTED]:
        return None
    left_out = name.words[:first] + name.words[last + 1 :]
    if not any(map(is_content, left_out)):
        part = "nearly"
    else:
        part = "end" if last + 1 == len(name.words) else "middle" if first else "beginning"
    return Match.PARTIAL, part if weakest is Match.EXACT else f"{part} {weakest}"
