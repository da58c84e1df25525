"""Looks datasets and runs up, and keeps other writers from them."""

from typing import TypeVar

import sqlalchemy as sa

from collector.core.database import db
from collector.core.errors import Refused
from collector.core.text import tidy
from collector.models.library import Stored, StoredDataset

S = TypeVar("S", bound=Stored)


def find(model: type[S], key: str) -> S:
    """The dataset or run with this fingerprint, or the newest with this name."""
    found = with_fingerprint(model, key) or next(iter(named(model, key)), None)
    if found is None:
        known = ", ".join(sorted({entry.name for entry in newest_first(model)})) or "none yet"
        raise Refused(f"There is no {model.__tablename__} {key!r} (known: {known}).")
    return found


def with_fingerprint(model: type[S], fingerprint: str) -> S | None:
    return db.session.scalar(sa.select(model).filter_by(fingerprint=fingerprint))


def named(model: type[S], name: str) -> list[S]:
    """The newest first. Names are stored tidied, but those of an earlier release may not be."""
    return newest_first(model, model.name == name) or newest_first(model, model.name == tidy(name))


def newest_first(model: type[S], *conditions: sa.ColumnElement[bool]) -> list[S]:
    chosen = sa.select(model).where(*conditions).order_by(model.added_at.desc())
    return list(db.session.scalars(chosen))


def versions_of(stored: StoredDataset) -> list[StoredDataset]:
    """The newest first."""
    return named(StoredDataset, stored.name) or [stored]  # it may have just been renamed


def latest_datasets() -> list[StoredDataset]:
    """The newest version of each."""
    latest: dict[str, StoredDataset] = {}
    for dataset in newest_first(StoredDataset):
        latest.setdefault(dataset.name, dataset)
    return list(latest.values())


def lock_library(*kept: Stored) -> None:
    """Keep others from adding, renaming and deleting until the next commit, and read afresh.

    A name spans rows, and a free one has none, so no lock on a row would do. Refuses if one of
    `kept` has been deleted.
    """
    listed = [(type(each), each.id, each.name) for each in kept]
    db.session.flush()
    if db.engine.name == "sqlite":  # where any write takes the one lock
        db.session.connection().execute(sa.delete(StoredDataset).where(sa.false()))
    else:
        db.session.execute(sa.text("LOCK TABLE dataset IN SHARE ROW EXCLUSIVE MODE"))
    for entry in list(db.session):
        if isinstance(entry, Stored):
            db.session.expire(entry)
    for model, number, name in listed:
        if db.session.get(model, number) is None:
            raise Refused(f"The {model.__tablename__} “{name}” has just been deleted.")
