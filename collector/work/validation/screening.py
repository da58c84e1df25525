"""Grades gold questions, and decides which to ask next and when a validator has failed.

A bundle opens with one question of each kind, since no constant answer to either question passes
all three. A miss is followed up at once with more of its kind: a habit misses those too, and a
slip does not.
"""

import itertools
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

# Suspicion is a cumulative sum (CUSUM): a miss adds to it, and any other answer takes one away.
MISS, TOO_SUSPECT = 2, 6
# What sounds natural is partly taste, so only this many sound sentences refused in a row fail.
MOST_REFUSED = 5


class GoldKind(StrEnum):
    SOUND = "sound"
    WRONG = "wrong"  # a value is swapped or dropped
    GARBLED = "garbled"  # its words are shuffled

    @classmethod
    def of(cls, complete: object, question: Mapping[str, object]) -> "GoldKind":
        return cls.GARBLED if question.get("garbled") else cls.SOUND if complete else cls.WRONG

    def grade(self, natural: bool, complete: bool) -> bool | None:
        """None, neither a pass nor a miss, for finding a sound sentence complete but unnatural."""
        match self:
            case GoldKind.SOUND:
                return complete and (natural or None)
            case GoldKind.WRONG:
                return not complete
            case GoldKind.GARBLED:
                return not natural


class GoldAnswer(NamedTuple):
    kind: GoldKind
    passed: bool | None
    in_this_bundle: bool = True


def failure(record: Sequence[GoldAnswer]) -> str | None:
    """Why someone with this record, oldest answer first, is to be stopped, if they are."""
    suspicion, since = _suspicion(record)
    if suspicion >= TOO_SUSPECT:
        misses = sum(answer.passed is False for answer in since)
        return f"failed {misses} of their last {len(since)} gold questions"
    refused = list(itertools.takewhile(lambda answer: not answer.passed, reversed(record)))
    if len(refused) >= MOST_REFUSED:
        return f"refused {len(refused)} sound gold questions in a row"
    return None


def follow_up(record: Sequence[GoldAnswer]) -> GoldKind | None:
    """The kind to ask again, until the doubt that an answer raised is settled."""
    if record and (_suspicion(record)[0] or not record[-1].passed):
        return next(answer.kind for answer in reversed(record) if not answer.passed)
    return None


def kinds_due(
    record: Sequence[GoldAnswer], per_bundle: int, owed: int, tasks_left: int
) -> list[GoldKind]:
    """The kinds that the next task may be, the best first; none where it is to be real work.

    The gold questions that the bundle is still `owed` after its opening come at random places.
    """
    passes = Counter(answer.kind for answer in record if answer.in_this_bundle and answer.passed)
    kinds = sorted(GoldKind, key=lambda kind: (passes[kind], random.random()))
    places = max(tasks_left - (MOST_REFUSED - 1), 1)  # the last ones are kept for following up
    if random.random() * places < owed:
        return kinds
    return [kind for kind in kinds if not passes[kind] and len(passes) < per_bundle]


def _suspicion(record: Sequence[GoldAnswer]) -> tuple[int, Sequence[GoldAnswer]]:
    """Its level now, and the answers since it was last zero."""
    level = start = 0
    for count, answer in enumerate(record, 1):
        level = level + MISS if answer.passed is False else max(level - 1, 0)
        start = start if level else count
    return level, record[start:]
