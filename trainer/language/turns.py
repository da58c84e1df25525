"""Labelled turns: what a user said, and what it meant."""

import itertools
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from trainer.common.documents import known_fields, read_objects, trimmed
from trainer.errors import reading

Values = str | list[str]  # a list where a range covers several bins


class Act(StrEnum):
    """What a user does with a facet. The agent only requests facets or recommends."""

    INFORM = "inform"
    DONTKNOW = "dontknow"
    EXCLUDE = "exclude"
    CHANGE = "change"  # informs a value in place of one given earlier
    THANKS = "thanks"


class Schema(BaseModel):
    """The meaning of one user turn, with the agent's turn before it."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    agent: str = ""
    requested: list[str] = Field(default_factory=list)
    offered: dict[str, Values] = Field(default_factory=dict)
    inform: dict[str, Values] = Field(default_factory=dict)
    exclude: dict[str, Values] = Field(default_factory=dict)
    dontknow: list[str] = Field(default_factory=list)
    changed: list[str] = Field(default_factory=list)  # informed facets that had another value

    @property
    def acts(self) -> dict[str, Act]:
        """What the turn does with each facet that it speaks of."""
        return (
            {name: Act.CHANGE if name in self.changed else Act.INFORM for name in self.inform}
            | {name: Act.EXCLUDE for name in self.exclude if name not in self.inform}
            | dict.fromkeys(self.dontknow, Act.DONTKNOW)
        )

    @property
    def act(self) -> Act:
        """The turn's main act."""
        return next(iter(self.acts.values()), Act.THANKS)


class Turn(Schema):
    text: str
    dialogue: str | None = None
    spans: dict[str, tuple[int, int]] = Field(default_factory=dict)  # ends are exclusive


def as_list(values: Values) -> list[str]:
    return [values] if isinstance(values, str) else values


def read_turns(path: Path) -> list[Turn]:
    """JSON lines, or one JSON list."""
    turns, names = [], tuple(Turn.model_fields)
    for place, record in read_objects(path):
        with reading(place):
            fields = known_fields(record, names)
            # The text stays as it is, since spans count its characters.
            labels = {name: _label(name, fields[name]) for name in fields.keys() - {"text"}}
            turns.append(Turn.model_validate(fields | labels))
    return turns


def _label(name: str, given: Any) -> Any:
    """Tables that were turned into JSON leave empty entries, and a name in place of its list."""
    label = trimmed(given)
    if isinstance(label, dict):
        return {facet: said for facet, said in label.items() if said not in (None, "", [])}
    if isinstance(label, str) and name in ("requested", "dontknow", "changed"):
        return [label] if label else []
    return None if (name, label) == ("dialogue", "") else label


def into_dialogues(turns: Iterable[Turn]) -> list[list[Turn]]:
    """Group neighbouring turns by their dialogue. A turn without one stands alone."""
    groups = itertools.groupby(
        turns, lambda turn: object() if turn.dialogue is None else turn.dialogue
    )
    return [list(group) for _, group in groups]
