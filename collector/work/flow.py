"""What a worker sees next, and what their answer does, whatever the kind of work."""

import time

import sqlalchemy as sa
from sqlalchemy.orm import joinedload

from collector.core.database import Json, db
from collector.models.tasks import GIVEN_UP, Lease, LeaseState, Task
from collector.models.workers import PlaceState, Submission
from collector.tasks import leasing, places
from collector.tasks.leasing import Held
from collector.work.registry import kind_of

_BY_TOKEN = Submission.token == sa.bindparam("given")
_TOUCH = sa.update(Submission).where(_BY_TOKEN).values(seen_at=sa.bindparam("now"))
_LOAD = (
    sa.select(Submission)
    .where(_BY_TOKEN)
    .options(joinedload(Submission.campaign), joinedload(Submission.worker))
)


def open_submission(token: str) -> Submission | None:
    """The submission with this token, locked, so that one worker's requests take turns."""
    db.session.connection().execute(_TOUCH, {"given": token, "now": time.time()})
    return db.session.scalar(_LOAD, {"given": token})


def step_name(lease: Lease, task: Task) -> str:
    """A form carries this, so that a repeated or late request cannot answer a later step."""
    return f"{lease.id}.{task.step}"


def current(submission: Submission) -> Held | None:
    """The task that can be answered now."""
    if submission.worker.stopped:
        return None
    return leasing.held_by(submission) or kind_of(submission.campaign).follow_up(submission)


def answer(submission: Submission, held: Held, form: Json) -> Held | None:
    """Store an answer to the task's current step. Returns what is still held."""
    lease, task = held
    if not kind_of(submission.campaign).answer(submission, lease, task, form):
        leasing.renew(lease, submission.campaign)
        return held
    submission.done += lease.state is LeaseState.HELD  # a follow-up comes after that
    lease.state = LeaseState.DONE
    return kind_of(submission.campaign).follow_up(submission)


def next_task(submission: Submission, held: Held | None) -> Held | None:
    """The task to show. Closes the place once its bundle is done or its worker stopped."""
    if submission.worker.stopped:
        if submission.is_working:
            places.close(submission, PlaceState.STOPPED)
        return None
    if submission.done >= submission.size:
        places.close(submission, PlaceState.COMPLETE)
    if held or not submission.is_working:
        return None if submission.state is PlaceState.LEFT else held
    kind = kind_of(submission.campaign)
    return kind.lease_next(submission) or (
        kind.lease_next(submission) if places.time_out() else None
    )


def state_on_leaving(submission: Submission, can_wait: bool) -> PlaceState:
    """What stopping now would be. Someone who `can_wait` for work to come has not run out."""
    if submission.consented_at is None:
        return PlaceState.DECLINED
    if not submission.is_working:
        return PlaceState.LEFT
    if submission.worker.stopped:
        return PlaceState.STOPPED
    kind = kind_of(submission.campaign)
    if kind.is_stuck(submission):
        return PlaceState.NO_WORK
    waits = can_wait and kind.is_on_its_way(submission.campaign)
    return PlaceState.NO_WORK if _ran_out(submission) and not waits else PlaceState.LEFT


def _ran_out(submission: Submission) -> bool:
    """Someone who skipped more than they did has passed the work by, not run out of it."""
    skipped = sa.select(sa.func.count(Lease.id)).where(sa.text(GIVEN_UP))  # which has an index
    skipped = skipped.filter_by(submission_id=submission.id, state=LeaseState.SKIPPED)
    return not (
        leasing.held_by(submission)
        or leasing.count_open(submission.campaign_id, submission.worker_id, 1)
        or db.session.scalars(skipped).one() > submission.done
    )
