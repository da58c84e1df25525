"""Chats with a stored run. A turn is one commit, which keeps the message if the agent fails."""

import logging

import sqlalchemy as sa

from collector.core.database import Json, db, lock
from collector.core.errors import Refused
from collector.core.text import tidy
from collector.library import agents
from collector.models.chats import Conversation, Exchange
from collector.models.library import StoredRun
from trainer import limits
from trainer.chat.messages import Reply
from trainer.core.talker import Dialogue, Message
from trainer.errors import InputError

MAX_MESSAGE = limits.MESSAGE_LENGTH
QUOTED = 80  # characters of a message, in a refusal
DELETED = "This chat has been deleted, so your message was not sent."


def start(run: StoredRun, user: str | None) -> Conversation:
    try:
        with agents.in_use(run) as loaded:
            data = loaded.run.data
            if user is not None and user not in data.dataset.user_index:
                raise Refused(f"The run's dataset has no user {user!r}. Give a known id, or none.")
            greeting = loaded.chat.reply(Dialogue(user=user))
    except TimeoutError as busy:
        raise Refused("The server is busy with another chat. Try again in a minute.") from busy
    conversation = Conversation(
        run=run,
        greeting=greeting.text,
        labels={facet.name: facet.label for facet in data.ontology.facets},
        state=greeting.memory,
    )
    db.session.add(conversation)
    return conversation


def send(conversation: Conversation, text: str, position: int) -> None:
    """Answer and store `text` as the message at `position`, and commit.

    If that one is answered already, the same text changes nothing and another is refused.
    """
    text, run = tidy(text), conversation.run
    if not 0 < len(text) <= MAX_MESSAGE:
        raise Refused(f"Write a message of up to {MAX_MESSAGE:,} characters.")
    answer = _answer(run, conversation.state, text)
    try:
        lock(conversation)
    except sa.exc.InvalidRequestError as gone:  # while the agent was answering
        raise Refused(DELETED) from gone
    answered = [each.text for each in conversation.exchanges if each.reply]
    if position == len(answered):
        if not conversation.incomplete:
            conversation.exchanges.append(Exchange())
        exchange = conversation.exchanges[-1]
        exchange.text = text  # a retry may be in other words
        if answer:
            conversation.state, exchange.reply = answer
    elif not 0 <= position < len(answered):
        raise Refused(
            f"This page was out of date, so “{_start_of(text)}” was not sent. Send it again."
        )
    elif answered[position] != text:
        raise Refused(
            f"“{_start_of(answered[position])}” had already been stored and answered, so "
            f"“{_start_of(text)}” was not sent. Send it again to add it to the chat."
        )
    db.session.commit()


def past_chats(run: StoredRun | None) -> sa.Select[Conversation]:
    """Those in which something was said, with `run` or with any; the newest first."""
    chats = sa.select(Conversation).where(Conversation.exchanges.any())
    return (chats.filter_by(run_id=run.id) if run else chats).order_by(Conversation.id.desc())


def delete_chats(which: sa.ColumnElement[bool]) -> None:
    chosen = sa.select(Conversation.id).where(which).with_for_update()  # a turn may be under way
    db.session.execute(sa.delete(Exchange).where(Exchange.conversation_id.in_(chosen)))
    db.session.execute(sa.delete(Conversation).where(which))


def _start_of(text: str) -> str:
    return text[:QUOTED] + "…" * (len(text) > QUOTED)


def _answer(run: StoredRun, memory: Json, text: str) -> tuple[Json, Json] | None:
    """If the agent fails, the chat stays incomplete, and the message can be sent again."""
    try:
        with agents.in_use(run) as loaded:
            earlier = Message(speaker="agent", text="", memory=memory)
            reply = loaded.chat.reply(Dialogue(turns=[earlier, Message(speaker="user", text=text)]))
            return reply.memory or {}, Reply.of(reply, loaded.run.data.catalog).model_dump()
    except InputError:
        raise
    except Exception:
        logging.getLogger(__name__).exception("The agent of run %d failed", run.id)
        return None
