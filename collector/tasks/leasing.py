"""Hands tasks out, one to a worker at a time, and takes them back.

A lease takes one of its task's open slots in a single UPDATE, so no burst can pass a quota.
Callers hold the lock of the submission concerned. Statements that every answer runs are built
once: building one costs more than running it.
"""

import time

import sqlalchemy as sa

from collector.database import Json, db
from collector.models.campaigns import Campaign
from collector.models.tasks import Lease, LeaseState, Task
from collector.models.workers import Submission, Worker
from collector.tasks.eligibility import NEXT
from collector.tasks.gold_schedule import next_gold

_IS_HELD = sa.text("lease.state = 'held'")  # a literal, which lets the partial index serve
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
    .where(Lease.submission_id == sa.bindparam("submission"), _IS_HELD)
)
_TASK = (
    sa.select(Task).where(Task.id == sa.bindparam("task")).execution_options(populate_existing=True)
)
_ADD_SLOTS = (
    sa.update(Task)
    .where(Task.id == sa.bindparam("task"), Task.gold.is_(None))
    .values(open_slots=Task.open_slots + sa.bindparam("slots"))
)


def held_by(submission: Submission) -> tuple[Lease, Task] | None:
    row = db.session.execute(_HELD, {"submission": submission.id}).first()
    return (row[0], row[1]) if row else None


def lease_next(submission: Submission) -> tuple[Lease, Task] | None:
    """The oldest task that the worker may do, or now and then a gold question."""
    campaign, connection = submission.campaign, db.session.connection()
    who = {"campaign": campaign.id, "worker": submission.worker_id}
    task_id = next_gold(submission) or connection.scalar(_CLAIM, who)
    if task_id is None:  # all are leased, or being leased at this moment
        reclaim_expired()
        task_id = connection.scalar(_CLAIM_WAITING, who)
    return None if task_id is None else grant(submission, task_id)


def grant(submission: Submission, task_id: int) -> tuple[Lease, Task]:
    """The lease for a slot that the caller has taken."""
    lease = Lease(task_id=task_id, submission_id=submission.id, worker_id=submission.worker_id)
    renew(lease, submission.campaign)
    db.session.add(lease)
    return lease, db.session.scalars(_TASK, {"task": task_id}).one()


def renew(lease: Lease, campaign: Campaign) -> None:
    """Start the clock for a new step."""
    lease.shown_at = time.time()
    lease.expires_at = lease.shown_at + 60 * campaign.lease_minutes
    lease.draft = None


def give_back(lease: Lease, task: Task, state: LeaseState) -> None:
    lease.state, lease.draft = state, None
    add_slots(task.id, 1)


def add_slots(task_id: int, slots: int) -> None:
    db.session.connection().execute(_ADD_SLOTS, {"task": task_id, "slots": slots})


def save_draft(lease: Lease, number: int, draft: Json) -> None:
    """Keep the draft, unless a later one has overtaken it."""
    if number > lease.draft_number:
        lease.draft_number, lease.draft = number, draft


def reclaim_expired() -> None:
    """Return expired leases' tasks to the pool."""
    overdue = sa.select(Lease.submission_id).where(_IS_HELD, Lease.expires_at < time.time())
    if not db.session.scalar(sa.select(overdue.exists())):
        return
    # A submission that is locked is answering at this moment, and keeps its lease.
    idle = sa.select(Submission.id).where(Submission.id.in_(overdue.correlate(None)))
    idle = idle.correlate(None).with_for_update(key_share=True, skip_locked=True)
    expired = db.session.scalars(
        sa.update(Lease)
        .where(_IS_HELD, Lease.expires_at < time.time(), Lease.submission_id.in_(idle))
        .values(state=LeaseState.RETURNED, draft=None)
        .returning(Lease.task_id)
    ).all()
    for task_id in sorted(expired):  # in one order, so that two sweeps cannot deadlock
        add_slots(task_id, 1)


def work_available(campaign: Campaign, worker: Worker) -> bool:
    reclaim_expired()
    return db.session.scalar(NEXT, {"campaign": campaign.id, "worker": worker.id}) is not None


def tasks_wanted(campaign: Campaign) -> int:
    """How many more answers to whole tasks the campaign needs, the leased ones included."""
    own = (Task.campaign_id == campaign.id) & Task.gold.is_(None)
    unleased = sa.select(sa.func.sum(Task.open_slots)).where(own, sa.text("open_slots > 0"))
    leased = sa.select(sa.func.count()).select_from(Lease).join(Task).where(own, _IS_HELD)
    return (db.session.scalar(unleased) or 0) + db.session.scalars(leased).one()
