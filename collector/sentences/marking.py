"""Marking which words of a sentence state a value, by ticking them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from collector.core.database import Json
from collector.core.errors import Refused
from collector.sentences.prompts import Cue, Question
from trainer.language.mentions.words import FUNCTION_WORDS

Span = tuple[int, int]

# A number with its decimals, a word, or any other sign. Scripts without spaces go by character.
_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W\u2e80-\ua4cf]+|\S")
UNSPACED = re.compile("[\u2e80-\ua4cf]")  # a character of a script that has no spaces
# A word with what an apostrophe or a point joins to it ("I'd", "e.g", "4.5"), or a run of one sign
# ("$$"). Scripts without spaces go by character.
_LETTER = rf"(?:(?!{UNSPACED.pattern})\w)"
_WHOLE_WORD = re.compile(rf"{_LETTER}+(?:(?:['’.]|(?<=\d),(?=\d)){_LETTER}+)*|(\S)\1*")


class Word(NamedTuple):
    start: int
    end: int
    text: str


def words(text: str) -> list[Word]:
    return [Word(*match.span(), match[0]) for match in _WORD.finditer(text)]


def names(text: str, value: str) -> bool:
    """Whether `value` stands in `text` as whole words: War is not in "award", nor US in "us"."""
    if not (value.isupper() and value.casefold() in FUNCTION_WORDS):
        text, value = text.casefold(), value.casefold()
    return _spaced(value) in _spaced(text)


def _spaced(text: str) -> str:
    return f" {' '.join(word[0] for word in _WHOLE_WORD.finditer(text))} "


def reworded(question: Question) -> list[Cue]:
    """The cues whose value is not in the sentence word for word."""
    markable = (cue for cue in question["cues"] if cue["markable"])
    return [cue for cue in markable if not names(question["text"], cue["value"])]


def marked_spans(text: str, facets: Iterable[str], form: Json) -> dict[str, Span]:
    """For each facet, the stretch from the first to the last word ticked as `mark:FACET:START`."""
    spans: dict[str, Span] = {}
    for facet in facets:
        if ticked := [word for word in words(text) if f"mark:{facet}:{word.start}" in form]:
            start, end = ticked[0].start, ticked[-1].end
            if any(start < other[1] and other[0] < end for other in spans.values()):
                raise Refused("The same word is marked for two values. Give each its own words.")
            spans[facet] = start, end
    return spans
