"""Sentences as words, and what is known of an English word."""

import copy
import math
import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib import resources

import snowballstemmer
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

ENGLISH = tomllib.loads((resources.files(__package__) / "english.toml").read_text("utf-8"))
FUNCTION_WORDS = frozenset(ENGLISH["function_words"].split())
PUNCTUATION = frozenset("-‐‑–—.,:;!?/_()[]\"“”'‘’`…") | {""}
EVERYDAY = 3.0  # the `frequency` from which a word is taken as meant, not as a slip
CACHED_WORDS = 1 << 16

_LETTERS = r"(?:[^\W\d_][\u0300-\u036f]*)+"
_WORD = re.compile(
    r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:[.,]\d(?!\d)|\.\d+)?"
    rf"|{_LETTERS}(?:['’](?!s\b){_LETTERS})*|(?<=\w)['’]s\b|\S",
    re.IGNORECASE,
)


class Sentence:
    """A text cut into words, numbers and marks. "Ann's 80s" is `ann`, `s`, `80`, `s`."""

    __slots__ = ("places", "text", "words")

    def __init__(self, text: str) -> None:
        found = list(_WORD.finditer(text))
        self.text = text
        self.words = [_plain(match[0]) for match in found]
        self.places = [match.span() for match in found]

    def respelt(self, words: list[str]) -> "Sentence":
        """The same text, read as these words."""
        other = copy.copy(self)
        other.words = words
        return other

    def span(self, start: int, stop: int) -> tuple[int, int]:
        """The characters of the words from `start` up to `stop`."""
        return self.places[start][0], self.places[stop - 1][1]

    def written(self, start: int, stop: int) -> str:
        return self.text[slice(*self.span(start, stop))]

    def within(self, span: tuple[int, int]) -> list[int]:
        """The positions of the words that touch these characters."""
        return [
            at for at, (low, high) in enumerate(self.places) if low < span[1] and span[0] < high
        ]


@lru_cache(CACHED_WORDS)
def _plain(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold())
    plain = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'’")
    return {"&": "and", "–": "-", "—": "-", "...": "."}.get(plain, plain)


def without_marks(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(word for word in words if word not in PUNCTUATION)


def is_content(word: str) -> bool:
    return word[:1].isalnum() and word not in FUNCTION_WORDS


@lru_cache(CACHED_WORDS)
def stem(word: str) -> str:
    # A stemmer keeps state while it works, so threads cannot share one.
    return snowballstemmer.stemmer("english").stemWord(word)


@lru_cache(CACHED_WORDS)
def frequency(word: str) -> float:
    """The log10 of uses in a billion words: about 7 for "the", 3 for "quaint", 0 if unknown."""
    if word in FUNCTION_WORDS:
        return 7.0
    return math.log10(1 + 1e9 * dictionary().word_usage_frequency(word))


@cache
def dictionary() -> SpellChecker:
    return SpellChecker(language="en")


class Speller:
    """Finds the words of a vocabulary that a word could be a slip for."""

    def __init__(self, vocabulary: Iterable[str]) -> None:
        # Two words that are a slip or two apart nearly always share a shortening.
        self._by_shortening: dict[str, list[str]] = {}
        for word in vocabulary:
            for shortening in _shortenings(word):
                self._by_shortening.setdefault(shortening, []).append(word)

    def near(self, word: str) -> list[str]:
        """Words one edit away, or two if they are long and `word` is unusual; the closest first."""
        found = {near for key in _shortenings(word) for near in self._by_shortening.get(key, ())}
        ranked = sorted((OSA.distance(word, near), near) for near in found)
        unusual = frequency(word) < EVERYDAY
        return [near for edits, near in ranked if 0 < edits <= 1 + (unusual and len(near) > 6)]


def _shortenings(word: str) -> set[str]:
    """`word`, itself with a letter left out, and its outline in consonants."""
    if not word.isalpha() or len(word) > 30:
        return set()
    shorter = {word[:at] + word[at + 1 :] for at in range(len(word))}
    # Doubled letters and vowels are what people misspell most: "Tarrentino".
    outline = re.sub(r"(.)\1|(?<=.)[aeiouy]", r"\1", word) if len(word) > 6 else word
    return {word, outline, *shorter}
