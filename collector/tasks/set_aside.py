"""Takes a task that rests on a damaged row out of the queue, until the row is repaired.

Its slots go far below zero and keep counting there, so leasing needs no further condition.
"""

import sqlalchemy as sa

from collector.accounts import audit
from collector.core.damage.cells import Unreadable
from collector.core.damage.finding import Damage, in_words
from collector.core.database import db
from collector.models.sentences import Sentence
from collector.models.studies import Dialogue, StudyTurn
from collector.models.tasks import Lease, LeaseState, Task

ACTOR = "Facetalk"
_OFFSET = 1_000_000
IS_SET_ASIDE = Task.open_slots < -_OFFSET // 2
# The tables that a task's page reads, each with its way to the task.
_PARTS = {
    Task: sa.select(Task.id),
    Sentence: sa.select(Sentence.ballot_id),
    Dialogue: sa.select(Dialogue.task_id),
    StudyTurn: sa.select(Dialogue.task_id).join(StudyTurn),
}


def set_aside(found: list[Damage]) -> None:
    """Whoever holds such a task gets another. A damaged chat costs the study no target."""
    for model, tasks in _PARTS.items():
        own = [damage for damage in found if damage.table == model.__tablename__]
        damaged = tasks.where(model.id.in_([damage.key for damage in own])).correlate(None)
        held = sa.select(Lease).where(Lease.task_id.in_(damaged), Lease.state == LeaseState.HELD)
        if model in (Dialogue, StudyTurn):
            held = held.where(Lease.id.in_(damaged.with_only_columns(Dialogue.lease_id)))
        else:
            aside = sa.update(Task).where(Task.id.in_(damaged), ~IS_SET_ASIDE)
            aside = aside.values(open_slots=Task.open_slots - _OFFSET)
            if db.session.connection().execute(aside).rowcount:
                audit(ACTOR, f"Set tasks aside until they are repaired. {in_words(own)}")
        for lease in db.session.scalars(held.order_by(Lease.task_id)).all():
            lease.state = LeaseState.RETURNED
            freed = sa.update(Task).where(Task.id == lease.task_id, Task.gold.is_(None))
            db.session.connection().execute(freed.values(open_slots=Task.open_slots + 1))


def put_back_repaired() -> None:
    rows = sa.select(Task.id, Task.__table__, Sentence.__table__).where(IS_SET_ASIDE)
    rows = rows.outerjoin_from(Task, Sentence, Sentence.ballot_id == Task.id)
    for row in db.session.execute(rows).all():
        if Unreadable not in map(type, row):
            back = sa.update(Task).where(Task.id == row[0], IS_SET_ASIDE)
            db.session.connection().execute(back.values(open_slots=Task.open_slots + _OFFSET))
