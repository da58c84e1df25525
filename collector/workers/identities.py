"""Finds a person by any name that they gave. One person may be several workers."""

import sqlalchemy as sa

from collector.core.database import db
from collector.core.errors import Refused
from collector.models.payments import Launch, Payment
from collector.models.workers import Worker
from collector.payments.payees import name_key
from collector.recruiters.registry import paid_by_hand

_NAMES = (
    sa.select(Worker.id, Worker.external_id),
    sa.select(Payment.worker_id, Payment.payee),  # what an open link's guest typed
    # A completion code. A platform's reference can pass from one person to the next.
    sa.select(Payment.worker_id, Payment.reference)
    .join(Launch)
    .where(Launch.recruiter.in_(paid_by_hand())),
)


def is_named(name: str, erased_too: bool = False) -> sa.ColumnElement[bool]:
    """By pseudonym, id, name or code. An erased worker's payments do not lead to them."""
    key = name_key(name)
    named = Worker.id.in_(_going_by({key}))
    return (Worker.pseudonym == key) | (named if erased_too else named & Worker.erased_at.is_(None))


def workers_named(name: str, erased_too: bool = False) -> list[Worker]:
    named = sa.select(Worker).where(is_named(name, erased_too)).order_by(Worker.id)
    if not (workers := list(db.session.scalars(named))):
        raise Refused(f"No worker has the id, name, completion code or pseudonym {name!r}.")
    return workers


def namesakes(workers: list[Worker]) -> list[Worker]:
    """Other workers who go by one of their names, and so may be the same person."""
    present = [worker.id for worker in workers if not worker.erased_at]
    names = (
        db.session.execute(each.where(each.selected_columns[0].in_(present))) for each in _NAMES
    )
    keys = {name_key(name) for rows in names for _, name in rows if isinstance(name, str)}
    others = Worker.id.in_(_going_by(keys) - set(present)), Worker.erased_at.is_(None)
    return list(db.session.scalars(sa.select(Worker).where(*others).order_by(Worker.id)))


def _going_by(keys: set[str]) -> set[int]:
    """Not in SQL, since SQLite knows the case of ASCII letters only."""
    return {
        worker_id
        for names in _NAMES
        for worker_id, name in db.session.execute(names)
        if isinstance(name, str) and name_key(name) in keys  # it is no text if it is damaged
    }
