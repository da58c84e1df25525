"""The datasets and runs in the home folder. Each is immutable, and named by its fingerprint."""

import time

from sqlalchemy.orm import Mapped, mapped_column

from collector.core.database import Json, Record
from trainer.core.run_record import RunRecord

# For rows that can be deleted. SQLite would give the next row the id that an open page still names.
FRESH_IDS = {"sqlite_autoincrement": True}


class Stored(Record):
    __abstract__ = True
    __table_args__ = FRESH_IDS

    fingerprint: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]  # those that share a name are versions of one thing
    added_at: Mapped[float] = mapped_column(default=time.time)

    @property
    def described(self) -> str:
        return f"the {self.__tablename__} “{self.name}” ({self.fingerprint[:6]})"


class StoredDataset(Stored):
    __tablename__ = "dataset"

    items: Mapped[int]
    facets: Mapped[int]
    synthetic: Mapped[bool]
    outline: Mapped[Json]  # facet -> its label and kind, for pages that need no more than that
    notes: Mapped[str]  # what its import inferred, or how it differs from the version before


class StoredRun(Stored):
    __tablename__ = "run"

    stored_record: Mapped[Json]
    rehearsal: Mapped[bool]  # it learned from a rehearsal's sentences
    figures: Mapped[Json | None]  # with simulated users, once measured

    @property
    def record(self) -> RunRecord:
        return RunRecord.model_validate(self.stored_record)
