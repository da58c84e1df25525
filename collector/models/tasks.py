"""Tasks, and the leases under which workers hold them."""

from enum import StrEnum

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from collector.core.database import Json, Record, partial_index


class Task(Record):
    """A dialogue to write, a sentence to vote on, or a target to find."""

    __tablename__ = "task"
    __table_args__ = (
        partial_index("ix_task_open", "campaign_id", "id", where="open_slots > 0"),
        partial_index("ix_task_gold", "campaign_id", where="gold IS NOT NULL"),
        partial_index("ix_task_target", "target", where="target IS NOT NULL"),
    )

    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaign.id"), index=True)
    content: Mapped[Json]  # all that its page shows, so that showing it needs no dataset
    # How many more workers may take it now. Below zero while leases it no longer needs are out.
    open_slots: Mapped[int]
    step: Mapped[int] = mapped_column(default=0)  # turns of a dialogue that are written
    author_id: Mapped[int | None] = mapped_column(ForeignKey("worker.id"))  # may not take it
    gold: Mapped[bool | None]  # a gold question's right answer; it has no slots and no quota
    target: Mapped[str | None]  # names a study's item, which a worker meets once in all studies


class LeaseState(StrEnum):
    HELD = "held"
    DONE = "done"
    SKIPPED = "skipped"  # the worker is not offered the task again
    RETURNED = "returned"  # its place was closed, or its task withdrawn


GIVEN_UP = "state IN ('skipped', 'returned')"


class Lease(Record):
    __tablename__ = "lease"
    __table_args__ = (
        Index(None, "task_id", "worker_id"),
        partial_index("ix_lease_held", "submission_id", where="state = 'held'", unique=True),
        partial_index("ix_lease_given_up", "submission_id", where=GIVEN_UP),
        partial_index("ix_lease_gold", "worker_id", "id", where="passed IS NOT NULL"),
    )

    task_id: Mapped[int] = mapped_column(ForeignKey("task.id"))
    submission_id: Mapped[int] = mapped_column(ForeignKey("submission.id"))
    worker_id: Mapped[int] = mapped_column(ForeignKey("worker.id"))
    state: Mapped[LeaseState] = mapped_column(default=LeaseState.HELD)
    shown_at: Mapped[float]  # when its current step first appeared
    expires_at: Mapped[float]
    passed: Mapped[bool | None]  # of an answered gold question
