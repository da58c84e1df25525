"""Workers, and each visit in which one does a bundle of tasks."""

import secrets
import time
from enum import StrEnum

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from collector.database import Base, Record
from collector.models.campaigns import Campaign

# Two platforms that only rehearsals have: programs, and researchers trying the pages.
SCRIPTED, RESEARCHER = "scripted", "researcher"


class Worker(Record):
    """One person in all campaigns, but a separate one in rehearsals."""

    __tablename__ = "worker"
    __table_args__ = (UniqueConstraint("platform", "external_id", "rehearsal"),)

    platform: Mapped[str]
    external_id: Mapped[str]  # what the platform calls them; only the payment list shows it
    rehearsal: Mapped[bool]
    pseudonym: Mapped[str] = mapped_column(unique=True, default=lambda: f"w-{secrets.token_hex(5)}")
    stopped: Mapped[str | None]  # why they get no more tasks
    reinstated_at: Mapped[float | None]  # gold questions before this are forgiven
    erased_at: Mapped[float | None]

    @property
    def scripted(self) -> bool:
        return self.platform == SCRIPTED


class ConsentForm(Base):
    """Exactly what a worker agreed to."""

    __tablename__ = "consent_form"

    version: Mapped[str] = mapped_column(primary_key=True)  # a digest of the text
    text: Mapped[str]


class Outcome(StrEnum):
    COMPLETE = "complete"
    NO_WORK = "no-work"  # the tasks ran out first
    STOPPED = "stopped"  # failed gold questions, or stopped by a researcher
    LEFT = "left"  # chose to finish early
    DECLINED = "declined"  # did not consent
    ABANDONED = "abandoned"  # went away without finishing
    IMPORTED = "imported"  # written and paid for elsewhere


class Submission(Record):
    __tablename__ = "submission"

    # Whoever knows the token is this worker: it stands in their address, in place of a cookie.
    token: Mapped[str] = mapped_column(unique=True, default=lambda: secrets.token_urlsafe(24))
    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaign.id"), index=True)
    worker_id: Mapped[int] = mapped_column(ForeignKey("worker.id"), index=True)
    arrived_at: Mapped[float] = mapped_column(default=time.time)
    seen_at: Mapped[float] = mapped_column(default=time.time)
    consent_version: Mapped[str | None] = mapped_column(ForeignKey("consent_form.version"))
    consented_at: Mapped[float | None]
    practice_left: Mapped[int]
    done: Mapped[int] = mapped_column(default=0)  # tasks, gold questions included
    gold_done: Mapped[int] = mapped_column(default=0)
    found: Mapped[int] = mapped_column(default=0)  # targets of a study, which earn its bonus
    outcome: Mapped[Outcome | None]  # None while under way
    finished_at: Mapped[float | None]

    campaign: Mapped[Campaign] = relationship()
    worker: Mapped[Worker] = relationship()

    @property
    def size(self) -> int:
        """Tasks in this person's bundle, gold questions included."""
        return self.campaign.bundle_size
