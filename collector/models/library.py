"""The datasets and runs in the home folder. Each is immutable, and named by its fingerprint."""

import time

from sqlalchemy.orm import Mapped, mapped_column

from collector.database import Record


class Stored(Record):
    __abstract__ = True

    fingerprint: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]  # those that share a name are versions of one thing
    added_at: Mapped[float] = mapped_column(default=time.time)


class StoredDataset(Stored):
    __tablename__ = "dataset"

    items: Mapped[int]
    facets: Mapped[int]
    synthetic: Mapped[bool]


class StoredRun(Stored):
    __tablename__ = "run"
