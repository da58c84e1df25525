"""Workers, and the place that one has in a bundle of tasks."""

import secrets
import time
from enum import StrEnum

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from collector.core.database import Base, Json, Record, partial_index
from collector.models.campaigns import Campaign
from collector.recruiters.registry import paid_by_hand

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

    @property
    def came_by_link(self) -> bool:
        return self.platform in paid_by_hand()


class ConsentForm(Base):
    """Exactly what a worker agreed to."""

    __tablename__ = "consent_form"

    version: Mapped[str] = mapped_column(primary_key=True)  # a digest of the text
    text: Mapped[str]


class PlaceState(StrEnum):
    """`tasks/places.py` makes every move between these."""

    WORKING = "working"  # the only state in which work is held for them
    AWAY = "away"  # timed out here, or gave the place up on a platform
    LEFT = "left"  # chose to stop early
    DECLINED = "declined"  # did not consent
    STOPPED = "stopped"  # failed gold questions, or stopped by a researcher
    NO_WORK = "no-work"  # the tasks ran out first
    COMPLETE = "complete"
    IMPORTED = "imported"  # written and paid for elsewhere


IS_WORKING = "state = 'working'"


class Submission(Record):
    """One person's place in a bundle. They keep it however often they leave and come back."""

    __tablename__ = "submission"
    __table_args__ = (partial_index("ix_submission_working", "campaign_id", where=IS_WORKING),)

    # Whoever knows the token is this worker: it stands in their address, in place of a cookie.
    token: Mapped[str] = mapped_column(unique=True, default=lambda: secrets.token_urlsafe(24))
    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaign.id"), index=True)
    worker_id: Mapped[int] = mapped_column(ForeignKey("worker.id"), index=True)
    state: Mapped[PlaceState] = mapped_column(default=PlaceState.WORKING)
    arrived_at: Mapped[float] = mapped_column(default=time.time)
    seen_at: Mapped[float] = mapped_column(default=time.time)
    finished_at: Mapped[float | None]  # None while they are working
    seconds_away: Mapped[float] = mapped_column(default=0)  # between those, with the place closed
    consent_version: Mapped[str | None] = mapped_column(ForeignKey("consent_form.version"))
    consented_at: Mapped[float | None]
    practice_left: Mapped[int]

    size: Mapped[int]  # this and the next three count tasks, gold questions included
    done: Mapped[int] = mapped_column(default=0)
    worked: Mapped[float] = mapped_column(default=0)  # a part of a task counts as that part
    gold_done: Mapped[int] = mapped_column(default=0)
    found: Mapped[int] = mapped_column(default=0)  # targets of a study, which earn its bonus
    earned: Mapped[bool] = mapped_column(default=False)  # the whole pay; no later move undoes it

    drafts: Mapped[Json | None]  # step -> its form, as typed but not stored as an answer
    draft_number: Mapped[int] = mapped_column(default=0)

    campaign: Mapped[Campaign] = relationship()
    worker: Mapped[Worker] = relationship()

    @property
    def is_working(self) -> bool:
        return self.state is PlaceState.WORKING
