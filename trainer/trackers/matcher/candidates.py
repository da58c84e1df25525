"""What the matcher decides about an utterance."""

from dataclasses import dataclass
from enum import IntEnum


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
    adds: bool  # its values join those given earlier
