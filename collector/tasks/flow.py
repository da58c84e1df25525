"""What a worker sees next, and what their answer does, whatever the kind of work."""

import time
from collections.abc import Sequence
from typing import Any, Protocol

import sqlalchemy as sa
from sqlalchemy.orm import joinedload

from collector.database import Json, db
from collector.errors import Refused
from collector.models.campaigns import Kind
from collector.models.tasks import GIVEN_UP, Lease, LeaseState, Task
from collector.models.workers import Outcome, Submission
from collector.study import work as study
from collector.tasks import leasing, paraphrase, validation
from collector.tasks.submissions import finish

Held = tuple[Lease, Task]


class Work(Protocol):
    """A kind of work. Its page is `templates/work/KIND.html`."""

    def show(self, submission: Submission, task: Task) -> dict[str, Any]:
        """What the page needs to show the task's current step.

        Under "slow" it may name a function to call first, while no lock is held.
        """

    def answer(self, submission: Submission, lease: Lease, task: Task, form: Json) -> bool:
        """Store the answer, or raise `Refused` before changing anything. Is the task done?"""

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


def answer(submission: Submission, held: Held, form: Json) -> Held | None:
    """Store an answer to the held task's current step. Returns what is still held."""
    lease, task = held
    if WORK[submission.campaign.kind].answer(submission, lease, task, form):
        lease.state, lease.draft = LeaseState.DONE, None
        submission.done += 1
        return None
    leasing.renew(lease, submission.campaign)
    return held


def explain_stale(submission: Submission, step: str) -> None:
    """An answer came for a step that is not held. Say so, unless it merely came twice."""
    if step.partition(".")[0] in map(str, _given_up(submission, LeaseState.RETURNED)):
        raise Refused("That task timed out and went back to the pool. Here is your next one.")


def next_task(submission: Submission, held: Held | None) -> Held | None:
    """The task to show. Finishes the submission once its bundle is done or its worker stopped."""
    if submission.worker.stopped:
        finish(submission, Outcome.STOPPED)
    elif submission.done >= submission.campaign.bundle_size:
        finish(submission, Outcome.COMPLETE)
    else:
        return held or leasing.lease_next(submission)
    return None


def leave(submission: Submission) -> None:
    """Finish at the worker's wish."""
    if submission.consented_at is None:
        outcome = Outcome.DECLINED
    elif submission.worker.stopped:
        outcome = Outcome.STOPPED
    elif study.is_stuck(submission):  # through no fault of theirs, so it earns the full pay
        outcome = Outcome.NO_WORK
    else:
        outcome = Outcome.NO_WORK if _ran_out(submission) else Outcome.LEFT
    finish(submission, outcome)


def _ran_out(submission: Submission) -> bool:
    """Someone who skipped more than they did has passed the work by, not run out of it."""
    return not (
        leasing.held_by(submission)
        or leasing.work_available(submission.campaign, submission.worker)
        or len(_given_up(submission, LeaseState.SKIPPED)) > submission.done
    )


def _given_up(submission: Submission, state: LeaseState) -> Sequence[int]:
    leases = sa.select(Lease.id).filter_by(submission_id=submission.id, state=state)
    return db.session.scalars(leases.where(sa.text(GIVEN_UP))).all()  # which has an index
