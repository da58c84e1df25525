"""Hands tasks out, one to a worker at a time, and takes them back.

A lease takes one of its task's open slots in a single UPDATE, so no burst can pass a quota.
Callers hold the lock of the submission concerned. Statements that every answer runs are built
once: building one costs more than running it.
"""

import time

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from collector.core.database import db
from collector.models.campaigns import Campaign
from collector.models.tasks import Lease, LeaseState, Task
from collector.models.workers import Submission

# Which tasks a worker may take. Each of these queries is given a `campaign` and a `worker`, by id.
_WORKER = sa.bindparam("worker", type_=sa.Integer)
UNSEEN = sa.select(Task.id).where(
    Task.campaign_id == sa.bindparam("campaign"),
    ~sa.exists().where(
        Lease.task_id == Task.id, Lease.worker_id == _WORKER, Lease.state != LeaseState.RETURNED
    ),
)
_MET = aliased(Task)
_NEW_TARGET = Task.target.is_(None) | ~sa.exists().where(
    _MET.target == Task.target, Lease.task_id == _MET.id, Lease.worker_id == _WORKER
)
NEXT = (
    UNSEEN.where(sa.text("task.open_slots > 0"), Task.author_id.is_distinct_from(_WORKER))
    .where(_NEW_TARGET)
    .order_by(Task.id)
    .limit(1)
)
IS_HELD = sa.text("lease.state = 'held'")  # a literal, which lets the partial index serve
Held = tuple[Lease, Task]

_IS_FREE = (Task.open_slots > 0) | Task.gold.is_not(None)
_CLAIM, _CLAIM_WAITING = (
    sa.update(Task)
    .where(Task.id == choice.scalar_subquery())
    .values(open_slots=Task.open_slots - 1)
    .returning(Task.id)
    for choice in (
        NEXT.correlate(None).with_for_update(key_share=True, skip_locked=skip)
        for skip in (True, False)
    )
)
_HELD = (
    sa.select(Lease, Task)
    .join(Task)
    .where(Lease.submission_id == sa.bindparam("submission"), IS_HELD)
)
_TASK = (
    sa.select(Task).where(Task.id == sa.bindparam("task")).execution_options(populate_existing=True)
)
_ADD_SLOTS = (
    sa.update(Task)
    .where(Task.id == sa.bindparam("task"), Task.gold.is_(None))
    .values(open_slots=Task.open_slots + sa.bindparam("slots"))
)


def held_by(submission: Submission) -> Held | None:
    row = db.session.execute(_HELD, {"submission": submission.id}).first()
    return (row[0], row[1]) if row else None


def lease_next(submission: Submission) -> Held | None:
    """The oldest task that the worker may do."""
    connection = db.session.connection()
    who = {"campaign": submission.campaign_id, "worker": submission.worker_id}
    # The second try waits for tasks that are being leased at this moment.
    task_id = connection.scalar(_CLAIM, who) or connection.scalar(_CLAIM_WAITING, who)
    return None if task_id is None else grant(submission, task_id)


def grant(submission: Submission, task_id: int) -> Held:
    """The lease for a slot that the caller has taken."""
    lease = Lease(task_id=task_id, submission_id=submission.id, worker_id=submission.worker_id)
    renew(lease, submission.campaign)
    db.session.add(lease)
    return lease, db.session.scalars(_TASK, {"task": task_id}).one()


def renew(lease: Lease, campaign: Campaign) -> None:
    """Start the clock for a new step."""
    lease.shown_at = time.time()
    extend(lease, campaign)


def extend(lease: Lease, campaign: Campaign) -> None:
    lease.expires_at = time.time() + 60 * campaign.lease_minutes


def give_back(lease: Lease, state: LeaseState) -> None:
    lease.state = state
    add_slots(lease.task_id, 1)


def interrupted(submission: Submission) -> Lease | None:
    """The lease that ended when the place was closed, if its task is still to be had."""
    own = sa.select(sa.func.max(Lease.id)).filter_by(submission_id=submission.id)
    last = sa.select(Lease).join(Task).where(Lease.id == own.correlate(None).scalar_subquery())
    last = last.where(Lease.state == LeaseState.RETURNED, _IS_FREE)
    return db.session.scalar(last.execution_options(populate_existing=True))


def take_up_again(submission: Submission) -> None:
    """Hold the interrupted task under its old lease, so that the page left open is valid again."""
    if lease := interrupted(submission):
        slots = sa.case((Task.gold.is_(None), Task.open_slots - 1), else_=Task.open_slots)
        claim = sa.update(Task).where(Task.id == lease.task_id, _IS_FREE).values(open_slots=slots)
        if db.session.connection().execute(claim).rowcount:
            lease.state = LeaseState.HELD
            extend(lease, submission.campaign)


def add_slots(task_id: int, slots: int) -> None:
    db.session.connection().execute(_ADD_SLOTS, {"task": task_id, "slots": slots})


def count_open(campaign_id: int, worker_id: int, most: int) -> int:
    """How many tasks the worker could take now, counting no further than `most`."""
    tasks = sa.select(sa.func.count()).select_from(NEXT.limit(most).subquery())
    return db.session.scalars(tasks, {"campaign": campaign_id, "worker": worker_id}).one()


def next_in_line(campaign_id: int, worker_id: int) -> Task | None:
    task_id = db.session.scalar(NEXT, {"campaign": campaign_id, "worker": worker_id})
    return db.session.get(Task, task_id, populate_existing=True) if task_id else None


def tasks_wanted(campaign: Campaign) -> int:
    """How many more answers to whole tasks the campaign needs, the leased ones included."""
    own = (Task.campaign_id == campaign.id) & Task.gold.is_(None)
    unleased = sa.select(sa.func.sum(Task.open_slots)).where(own, sa.text("open_slots > 0"))
    leased = sa.select(sa.func.count()).select_from(Lease).join(Task).where(own, IS_HELD)
    return (db.session.scalar(unleased) or 0) + db.session.scalars(leased).one()
