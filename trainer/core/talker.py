"""An agent in text. Terminal, page, study and `trainer reply` all ask a talker. Needs no torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Protocol

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from trainer.common.documents import known_fields, read_objects, trimmed
from trainer.errors import InputError, reading

Json = dict[str, JsonValue]
ByFacet = dict[str, list[str]]


class Message(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    speaker: Literal["user", "agent"]
    text: str
    items: list[str] = []  # the ids that it names or lists
    asks: str | None = None  # the facet of an agent's question
    value: str | None = None  # that a yes/no question is about
    memory: Json | None = None  # as in the reply that this message was

    @classmethod
    def joined(cls, messages: Sequence["Message"]) -> "Message":
        """One speaker's messages in a row, as one. The last question stands."""
        last = next((each for each in reversed(messages) if each.asks), messages[-1])
        items = [item for each in messages for item in each.items]
        return last.model_copy(update={"text": " ".join(m.text for m in messages), "items": items})


class Dialogue(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    turns: list[Message] = []
    user: str | None = None  # the id of a user of the dataset
    history: list[str] = []  # ids of items that they liked before


class Trace(BaseModel):
    """How a study's agent came to its reply."""

    dontknow: list[str] = []
    belief: dict[str, Json] | None = None  # probabilities, by part of a `Belief`
    # For each facet that could be asked about, and None for the list: the chance of its being
    # chosen. It is 0 or 1 unless the agent explores.
    chances: dict[str | None, float] | None = None
    policy_chance: float | None = None  # that the policy itself gives the action


class Reply(BaseModel):
    text: str
    items: list[str] = []  # that it shows: always the head of `ranking`
    ranking: list[str] = []  # its best items now, shown or not
    asks: str | None = None
    value: str | None = None
    understood: ByFacet = {}  # so far
    excluded: ByFacet = {}
    liked: list[str] = []
    disliked: list[str] = []
    suggestions: list[str] = []  # likely next messages
    # Sent back with this reply's message, it spares the talker from reading what came before.
    memory: Json | None = Field(default=None, exclude=True)
    trace: Trace = Field(default=Trace(), exclude=True)

    @property
    def message(self) -> Message:
        said = self.model_dump(include={"text", "items", "asks", "value"})
        return Message(speaker="agent", memory=self.memory, **said)


class Talker(Protocol):
    """It keeps nothing of a dialogue, so one serves any number of them."""

    def reply(self, dialogue: Dialogue, count: int | None = None) -> Reply:
        """To the last message, ranking `count` items or else those that it shows.

        To an empty dialogue, its greeting.
        """


def read_dialogues(path: Path) -> list[tuple[str, Dialogue]]:
    """JSON lines or one JSON list, each dialogue after its place in the file."""
    dialogues = []
    for place, record in read_objects(path):
        with reading(place):
            fields = known_fields(record, Dialogue.model_fields.keys())
            given = fields.get("turns")
            if not (isinstance(given, list) and all(isinstance(turn, dict) for turn in given)):
                raise ValueError('needs "turns", a list of objects with a speaker and a text')
            names = sorted(Message.model_fields.keys() - {"memory"})
            turns = [trimmed(known_fields(turn, names)) for turn in given]
            turns = [turn | {"speaker": str(turn.get("speaker")).lower()} for turn in turns]
            dialogues.append((place, Dialogue.model_validate(fields | {"turns": turns})))
    if not dialogues:
        raise InputError(f"{path}: has no dialogues")
    return dialogues
