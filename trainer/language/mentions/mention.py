"""What the finder finds."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

Aliases = Mapping[tuple[str, str], Sequence[str]]  # (facet, value) -> other ways to say it


class Match(StrEnum):
    """How words resemble a value, from the surest way to the least sure."""

    EXACT = "exact"  # apart from case, accents, spacing and punctuation
    QUANTITY = "quantity"  # numbers that reach into a range facet's bins
    INFLECTED = "inflected"  # "comedies"
    TYPO = "typo"  # "comdy"
    STEMMED = "stemmed"  # "animated" for Animation
    ABBREVIATED = "abbreviated"  # "NY", "Phila"
    DERIVED = "derived"  # "Italy" for Italian
    VAGUE = "vague"  # "long" or "highly rated", for one end of a range facet
    PARTIAL = "partial"  # "Spielberg"


RANK = {match: rank for rank, match in enumerate(Match)}


class Mention(NamedTuple):
    """Words that may stand for a value, or for a run of bins. Context decides if they do."""

    start: int  # in words of the sentence
    stop: int  # exclusive
    facet: int
    values: tuple[int, ...]  # the ontology's value indices
    match: Match
    detail: str = ""  # more about the match, such as "alias" or which part of a name was said

    def overlaps(self, start: int, stop: int) -> bool:
        return self.start < stop and start < self.stop
