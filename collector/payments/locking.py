"""Short transactions on a launch. None stays open while a platform is being called."""

from collections.abc import Iterator
from contextlib import contextmanager

from collector.core.database import Record, db, lock
from collector.models.payments import Launch


def lock_launch(launch: Launch, *records: Record) -> None:
    """Lock a launch, and read afresh its campaign and any `records` that its lock guards."""
    lock(launch)
    for record in (launch.campaign, *records):
        db.session.refresh(record)


@contextmanager
def changing(launch: Launch, *records: Record) -> Iterator[None]:
    """One committed step of the outbox."""
    lock_launch(launch, *records)
    yield
    db.session.commit()
