"""What a worker sees next, and what their answer does, whatever the kind of work."""

import time
from typing import Any, Protocol

import sqlalchemy as sa
from sqlalchemy.orm import joinedload

from collector.core.database import Json, db
from collector.models.campaigns import Kind
from collector.models.tasks import GIVEN_UP, Lease, LeaseState, Task
from collector.models.workers import PlaceState, Submission
from collector.tasks import leasing, places
from collector.work.paraphrase import kind as paraphrase
from collector.work.study import work as study
from collector.work.validation import kind as validation

Held = tuple[Lease, Task]


class Work(Protocol):
    """A kind of work. Its page is `templates/work/KIND.html`."""

    def show(self, submission: Submission, task: Task) -> dict[str, Any]:
        """What the page needs to show the task's current step.

        Under "slow" it may name a function to call first, while no lock is held.
        """

    def answer(self, submission: Submission, lease: Lease, task: Task, form: Json) -> bool:
        """Store the answer and add it to `submission.worked`. Is the task done?

        Raises `Refused` before changing anything.
        """

    def stored_text(self, lease: Lease, step: int) -> str | None:
        """What the worker typed at this step, if that was stored."""

    def practise(self, prompt: Any, form: Json) -> dict[str, Any]:
        """What the page needs to give feedback on a practice answer."""


WORK: dict[Kind, Work] = {
    Kind.PARAPHRASE: paraphrase,
    Kind.VALIDATION: validation,
    Kind.STUDY: study,
}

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
    return leasing.held_by(submission) or study.unrated(submission)


def answer(submission: Submission, held: Held, form: Json) -> Held | None:
    """Store an answer to the task's current step. Returns what is still held."""
    lease, task = held
    if not WORK[submission.campaign.kind].answer(submission, lease, task, form):
        leasing.renew(lease, submission.campaign)
        return held
    submission.done += lease.state is LeaseState.HELD  # a questionnaire follows a task that is done
    lease.state = LeaseState.DONE
    return study.unrated(submission)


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
    return leasing.lease_next(submission) or (
        leasing.lease_next(submission) if places.time_out() else None
    )


def state_on_leaving(submission: Submission, can_wait: bool) -> PlaceState:
    """What stopping now would be. Someone who `can_wait` for work to come has not run out."""
    if submission.consented_at is None:
        return PlaceState.DECLINED
    if not submission.is_working:
        return PlaceState.LEFT
    if submission.worker.stopped:
        return PlaceState.STOPPED
    if study.is_stuck(submission):  # through no fault of theirs, so it earns the full pay
        return PlaceState.NO_WORK
    waits = can_wait and places.work_is_on_its_way(submission.campaign)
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
