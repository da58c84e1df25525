"""Chats with a run. Their state is here, so any process can take the next turn."""

import time

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from collector.core.database import Json, Record
from collector.models.library import FRESH_IDS, StoredRun


class Conversation(Record):
    __tablename__ = "conversation"
    __table_args__ = FRESH_IDS

    run_id: Mapped[int] = mapped_column(ForeignKey("run.id"))
    greeting: Mapped[str]
    labels: Mapped[Json]  # facet -> what it is called
    state: Mapped[Json]  # the agent's, after its last reply
    started_at: Mapped[float] = mapped_column(default=time.time)

    run: Mapped[StoredRun] = relationship()
    exchanges: Mapped[list["Exchange"]] = relationship(order_by="Exchange.id")

    @property
    def incomplete(self) -> bool:
        """The agent owes a reply."""
        return bool(self.exchanges) and self.exchanges[-1].reply is None


class Exchange(Record):
    __tablename__ = "exchange"

    conversation_id: Mapped[int] = mapped_column(ForeignKey("conversation.id"), index=True)
    text: Mapped[str]
    reply: Mapped[Json | None]
    sent_at: Mapped[float] = mapped_column(default=time.time)
