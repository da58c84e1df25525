"""A chat's state and its replies, as plain data that can be stored. Needs no torch."""

from typing import TYPE_CHECKING, Self

from pydantic import BaseModel

from trainer.core import talker

if TYPE_CHECKING:
    from trainer.data.catalog import Catalog


class Limits(BaseModel):
    """The numbers from `low` to `high`, both included. None leaves an end open."""

    low: float | None = None
    high: float | None = None
    phrase: str  # how to say it back


class Wishes(BaseModel):
    """Everything that the person has settled on so far."""

    values: dict[str, list[str]] = {}
    excluded: dict[str, list[str]] = {}
    dontcare: list[str] = []
    together: list[str] = []  # facets of whose values an item had best have all, not just one
    limits: dict[str, Limits] = {}  # finer than a facet's bins
    liked: list[str] = []  # item ids
    refused: list[str] = []

    def forget(self, facet: str) -> None:
        for wishes in (self.values, self.excluded, self.limits):
            wishes.pop(facet, None)
        self.dontcare = [other for other in self.dontcare if other != facet]
        self.together = [other for other in self.together if other != facet]


class Doubt(BaseModel):
    """Something that the person may have said."""

    facet: str
    values: list[str]


class Round(BaseModel):
    """An exchange with a multi-round agent, in the numbers of `trainer.rounds.state`."""

    outcome: int = 0
    value: int = -1
    items: list[int] = []
    volunteered: bool = False


class ChatState(BaseModel):
    user: str | None = None  # the id of a user of the dataset
    wishes: Wishes = Wishes()
    earlier: list[Wishes] = []  # for undoing, the latest last
    asked: list[str] = []  # facets
    question: str | None = None  # the facet that the agent is waiting to hear about
    doubts: list[Doubt] = []  # the agent is waiting to have the first confirmed
    shown: list[str] = []  # the ids of the latest list
    passed: list[str] = []  # ids shown since the wishes last changed
    focus: str | None = None  # the item that "it" means
    topic: str | None = None  # the facet that the person last asked about
    misses: int = 0  # messages in a row that were not understood
    # A multi-round agent keeps only these two.
    rounds: list[list[Round]] = []  # for each message
    offer: Round | None = None  # the question or list that is waiting for an answer


class Item(BaseModel):
    id: str
    title: str


class Reply(BaseModel):
    """A talker's reply as a person is shown it, with titles."""

    reply: str
    understood: dict[str, list[str]] = {}  # so far
    excluded: dict[str, list[str]] = {}
    items: list[Item] = []  # only when the reply is a new list
    suggestions: list[str] = []  # likely next messages

    @classmethod
    def of(cls, reply: talker.Reply, catalog: "Catalog") -> Self:
        items = [Item(id=id, title=catalog.titles[catalog.item_index[id]]) for id in reply.items]
        same = reply.model_dump(include={"understood", "excluded", "suggestions"})
        return cls(reply=reply.text, items=items, **same)
