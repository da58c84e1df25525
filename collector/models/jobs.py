"""Long work that runs in a process of its own. Any serving process can follow or cancel it."""

import time
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from collector.core.database import Json, Record
from collector.models.campaigns import Campaign
from collector.models.library import FRESH_IDS, StoredRun


class JobKind(StrEnum):
    TRAINING = "training"
    EVALUATION = "evaluation"
    REHEARSAL = "rehearsal"


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (JobState.QUEUED, JobState.RUNNING)


class Job(Record):
    __tablename__ = "job"
    __table_args__ = FRESH_IDS

    kind: Mapped[JobKind]
    name: Mapped[str]
    settings: Mapped[Json] = mapped_column(default=dict)
    state: Mapped[JobState] = mapped_column(default=JobState.QUEUED, index=True)
    attempt: Mapped[int] = mapped_column(default=0)  # only this attempt's process may report
    cancel: Mapped[bool] = mapped_column(default=False)
    queued_at: Mapped[float] = mapped_column(default=time.time)
    started_at: Mapped[float | None]
    heartbeat_at: Mapped[float | None]
    stages: Mapped[Json] = mapped_column(default=dict)  # name -> done (0 to 1), curve
    message: Mapped[str | None]  # what came of it, or what went wrong
    run_id: Mapped[int | None] = mapped_column(ForeignKey("run.id"))  # trained or measured
    campaign_id: Mapped[int | None] = mapped_column(ForeignKey("campaign.id"))  # rehearsed

    run: Mapped[StoredRun | None] = relationship()
    campaign: Mapped[Campaign | None] = relationship()

    @property
    def active(self) -> bool:
        return self.state in ACTIVE

    @property
    def under_way(self) -> bool:
        """It is active, and has not been told to stop."""
        return self.active and not self.cancel
