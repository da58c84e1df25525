"""Campaigns: one kind of work on one version of a dataset."""

import time
from enum import StrEnum
from typing import TYPE_CHECKING

from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from collector.core.database import Json, Record
from collector.models.library import FRESH_IDS, StoredDataset

if TYPE_CHECKING:
    from collector.models.payments import Launch


class CampaignState(StrEnum):
    """Only an open campaign admits workers. Those already admitted can always finish."""

    DRAFT = "draft"
    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"


class Aim(StrEnum):
    """How a paraphrase campaign chooses its schemas."""

    COVERAGE = "coverage"
    UNIFORM = "uniform"


class Rule(StrEnum):
    """How a validation campaign turns votes into a verdict."""

    TWO_VOTES = "two-votes"
    WEIGHTED = "weighted"


class Campaign(Record):
    __tablename__ = "campaign"
    __table_args__ = FRESH_IDS

    name: Mapped[str]
    kind: Mapped[str] = mapped_column(String(32))  # the name of a registered kind of work
    state: Mapped[CampaignState] = mapped_column(default=CampaignState.DRAFT)
    rehearsal: Mapped[bool]  # its workers and sentences never mix with real ones
    dataset_id: Mapped[int] = mapped_column(ForeignKey("dataset.id"))
    # The campaign that votes on this one's sentences.
    validation_id: Mapped[int | None] = mapped_column(ForeignKey("campaign.id"))
    bundle_size: Mapped[int]  # tasks in one submission
    lease_minutes: Mapped[int]
    contact: Mapped[str]
    consent: Mapped[str]
    briefing: Mapped[Json]  # examples and the practice round
    created_at: Mapped[float] = mapped_column(default=time.time)  # or last edited, as a draft
    settings: Mapped[Json | None]  # as they were chosen, for an edit to start from

    # Paraphrase only.
    aim: Mapped[Aim | None]
    plain_acts: Mapped[bool] = mapped_column(default=False)
    # Validation only.
    rule: Mapped[Rule | None]
    gold_per_bundle: Mapped[int] = mapped_column(default=0)

    dataset: Mapped[StoredDataset] = relationship()
    validation: Mapped["Campaign | None"] = relationship(remote_side="Campaign.id")
    launch: Mapped["Launch | None"] = relationship(back_populates="campaign")

    @property
    def tasks_per_place(self) -> int:
        """Gold questions apart."""
        return max(1, self.bundle_size - self.gold_per_bundle)

    @property
    def parts(self) -> list["Campaign"]:
        """This campaign, and the one that validates its sentences."""
        return [self, self.validation] if self.validation else [self]
