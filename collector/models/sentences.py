"""What workers wrote, how others voted on it, and the template that it became."""

import json
import time
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.engine.default import DefaultExecutionContext
from sqlalchemy.orm import Mapped, mapped_column, relationship

from collector.core.database import Json, Record, partial_index
from collector.models.campaigns import Campaign
from collector.models.library import FRESH_IDS
from collector.models.workers import Worker
from trainer.language.turns import Schema, Turn


class Status(StrEnum):
    PENDING = "pending"  # waits for votes
    REJECTED = "rejected"
    ACCEPTED = "accepted"  # waits to be delexicalized
    DOUBTFUL = "doubtful"  # accepted, but waits for someone to mark its values
    TEMPLATE = "template"


ACCEPTED = (Status.ACCEPTED, Status.DOUBTFUL, Status.TEMPLATE)


def _acts(insert: DefaultExecutionContext) -> str:
    schema = Schema.model_validate(insert.get_current_parameters()["schema"])
    return json.dumps(schema.acts, sort_keys=True)


class Sentence(Record):
    __tablename__ = "sentence"
    __table_args__ = (
        UniqueConstraint("task_id", "step"),
        Index(None, "campaign_id", "id"),
        Index(None, "campaign_id", "status", "id"),
        Index(None, "campaign_id", "status", "acts"),
        partial_index("ix_sentence_flagged", "campaign_id", "id", where="flags IS NOT NULL"),
        Index(None, "worker_id", "wording"),
        FRESH_IDS,
    )

    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaign.id"))
    task_id: Mapped[int] = mapped_column(ForeignKey("task.id"))
    step: Mapped[int]
    submission_id: Mapped[int] = mapped_column(ForeignKey("submission.id"), index=True)
    worker_id: Mapped[int] = mapped_column(ForeignKey("worker.id"))
    ballot_id: Mapped[int] = mapped_column(ForeignKey("task.id"), unique=True)  # its validation
    schema: Mapped[Json]
    acts: Mapped[str] = mapped_column(default=_acts)  # facet -> act, as JSON text to group by
    text: Mapped[str]
    wording: Mapped[str]  # the text without case or punctuation, to find repeats
    written_at: Mapped[float] = mapped_column(default=time.time)
    seconds: Mapped[float]
    keystrokes: Mapped[int | None]  # None where the page ran no script
    pasted: Mapped[int | None]  # characters
    flags: Mapped[Json | None]  # kind -> evidence
    status: Mapped[Status] = mapped_column(default=Status.PENDING)
    overruled: Mapped[bool] = mapped_column(default=False)  # a researcher decided; votes do not
    votes_wanted: Mapped[int]  # its ballot's open slots and held leases together
    marked: Mapped[bool] = mapped_column(default=False)  # a researcher chose the spans
    spans: Mapped[Json | None]
    template: Mapped[Json | None]
    doubt: Mapped[str | None]

    campaign: Mapped[Campaign] = relationship()
    worker: Mapped[Worker] = relationship()
    votes: Mapped[list["Vote"]] = relationship(order_by="Vote.id", viewonly=True)

    @property
    def turn(self) -> Turn:
        return Turn(**self.schema, text=self.text, dialogue=self.task_id, spans=self.spans or {})


class Vote(Record):
    __tablename__ = "vote"
    __table_args__ = (UniqueConstraint("sentence_id", "worker_id"),)

    sentence_id: Mapped[int] = mapped_column(ForeignKey("sentence.id"))
    submission_id: Mapped[int] = mapped_column(ForeignKey("submission.id"))
    worker_id: Mapped[int] = mapped_column(ForeignKey("worker.id"), index=True)
    natural: Mapped[bool]
    complete: Mapped[bool]  # it states every value
    spans: Mapped[Json | None]  # the words that the voter marked
    counted: Mapped[bool] = mapped_column(default=True)  # not once its worker is stopped
    cast_at: Mapped[float] = mapped_column(default=time.time)
    seconds: Mapped[float]
    flags: Mapped[Json | None]

    worker: Mapped[Worker] = relationship()
