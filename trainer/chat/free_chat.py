"""What the free chats of all games share: a reply is a step from the state before it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import groupby

from trainer.chat import messages
from trainer.chat.exchange import Exchange
from trainer.chat.messages import ChatState, Wishes
from trainer.core.talker import Dialogue, Message, Reply
from trainer.errors import InputError
from trainer.limits import MESSAGE_LENGTH
from trainer.runs import Run


class FreeChat(ABC):
    """A `Talker`."""

    greeting: str

    def __init__(self, run: Run) -> None:
        self.data, self.ontology, self.catalog = run.data, run.data.ontology, run.data.catalog

    @abstractmethod
    def answer(self, exchange: Exchange, text: str, named: Sequence[str]) -> None:
        """Take in a message, which names these items, and say what follows."""

    @abstractmethod
    def assume(self, state: ChatState, before: ChatState, said: Message) -> None:
        """Make `state` what it would be had the agent, from `before`, replied with `said`."""

    @abstractmethod
    def wishes(self, state: ChatState) -> Wishes: ...

    @abstractmethod
    def question(self, state: ChatState) -> tuple[str | None, str | None]:
        """The facet that it waits to hear about, and the value if it wants a yes or a no."""

    @abstractmethod
    def ranking(self, state: ChatState, count: int) -> list[int]: ...

    def respond(self, state: ChatState, text: str) -> tuple[ChatState, messages.Reply]:
        """For a caller that keeps the state, and not the dialogue."""
        exchange = self._step(state, text)
        return exchange.state, messages.Reply.of(self._reply(exchange, None), self.catalog)

    def reply(self, dialogue: Dialogue, count: int | None = None) -> Reply:
        turns = dialogue.turns
        start = max((at + 1 for at, turn in enumerate(turns) if turn.memory), default=0)
        state = ChatState(user=dialogue.user)
        state = before = ChatState.model_validate(turns[start - 1].memory) if start else state
        self.data.user_row(state.user)  # refuses an unknown one
        self._check(dialogue.history, turns[start:])
        if not start:
            state.wishes.liked = list(dict.fromkeys(dialogue.history))
        exchange = Exchange(state, [self.greeting])
        for speaker, said in groupby(turns[start:], lambda turn: turn.speaker):
            if speaker == "user":
                for turn in said:
                    before = exchange.state
                    exchange = self._step(before, turn.text, turn.items)
            elif (turn := Message.joined([*said])).text != exchange.text:  # someone else's words
                self.assume(exchange.state, before, turn)
        if turns and turns[-1].speaker == "agent":
            exchange = self._step(exchange.state, "")
        return self._reply(exchange, count)

    def _check(self, history: Sequence[str], turns: Sequence[Message]) -> None:
        ids = [*history, *(item for turn in turns for item in turn.items)]
        if unknown := [item for item in ids if item not in self.catalog.item_index]:
            raise InputError(f"the run's catalog has no item {unknown[0]!r}")
        if unknown := [t.asks for t in turns if t.asks and t.asks not in self.ontology.facet_index]:
            raise InputError(f"the run's dataset has no facet {unknown[0]!r}")

    def _step(self, state: ChatState, text: str, named: Sequence[str] = ()) -> Exchange:
        self.data.user_row(state.user)
        exchange = Exchange(state.model_copy(deep=True))
        if len(text) > MESSAGE_LENGTH:
            exchange.say("That was a long message, so I read only its start.")
        self.answer(exchange, " ".join(text[:MESSAGE_LENGTH].split()), named)
        return exchange

    def _reply(self, exchange: Exchange, count: int | None) -> Reply:
        state, rows = exchange.state, exchange.items
        if count and count > len(rows):
            rows = list(dict.fromkeys([*rows, *self.ranking(state, count)]))
        ranking = [self.catalog.ids[row] for row in rows[:count]]
        wishes, (asks, value) = self.wishes(state), self.question(state)
        return Reply(
            text=exchange.text,
            items=ranking[: len(exchange.items)],
            ranking=ranking,
            asks=asks,
            value=value,
            understood=wishes.values,
            excluded=wishes.excluded,
            liked=wishes.liked,
            disliked=wishes.refused,
            suggestions=exchange.suggestions,
            memory=state.model_dump(mode="json"),
        )
