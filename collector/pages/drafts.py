"""What a worker typed and we have not stored as an answer. It is never dropped unseen.

A draft belongs to a step. While that step is shown, the draft fills its form. Otherwise it is
shown beside the page, with the reason, until the worker's next answer.
"""

import re
from typing import NamedTuple

import sqlalchemy as sa

from collector.core.database import Json, db
from collector.core.text import tidy
from collector.models.tasks import Lease, LeaseState
from collector.models.workers import PlaceState, Submission
from collector.work.registry import kind_of

TYPED_FIELDS = ("text", "comment")
MOST_DRAFTS = 5


class Unsent(NamedTuple):
    text: str
    reason: str


def typed(form: Json) -> str:
    return tidy(" ".join(form.get(name, "") for name in TYPED_FIELDS))


def keep(submission: Submission, form: Json) -> None:
    if submission.worker.erased_at or not form.get("step"):
        return
    others = [each for each in (submission.drafts or {}).items() if each[0] != form["step"]]
    submission.drafts = dict([*others, (form["step"], form)][-MOST_DRAFTS:])


def autosave(submission: Submission, form: Json) -> None:
    """Keep the draft, unless a later one or the answer itself has overtaken it."""
    if _number(form) > submission.draft_number:
        submission.draft_number = _number(form)
        keep(submission, form)


def settle(submission: Submission, form: Json) -> None:
    """After an answer, only text that a button passed by is left to show."""
    submission.drafts, submission.draft_number = None, max(submission.draft_number, _number(form))
    if ("action" in form or "quick" in form) and typed(form):
        keep(submission, form)


def _number(form: Json) -> int:
    number = form.get("draft_number", "")
    return int(number) if re.fullmatch("[0-9]{1,9}", number) else 0


def form_at(submission: Submission, step: str) -> Json:
    return (submission.drafts or {}).get(step, {})


def unsent(submission: Submission, step_shown: str | None) -> list[Unsent]:
    found, work = [], kind_of(submission.campaign)
    for step, form in (submission.drafts or {}).items():
        named = re.fullmatch(r"([0-9]{1,9})\.([0-9]{1,9})", step)
        # Practice is never stored, so its text matters only to someone who cannot go on with it.
        if step == step_shown or (not named and submission.is_working):
            continue
        lease_id, number = map(int, named.groups()) if named else (0, 0)
        own = sa.select(Lease).filter_by(id=lease_id, submission_id=submission.id)
        lease, text = db.session.scalar(own), typed(form)
        stored = work.stored_text(lease, number) if lease else None
        if text and text != stored:
            found.append(
                Unsent(text, f"{_reason(submission, lease, stored)}, so this was not saved:")
            )
        elif step_shown and not stored and lease and lease.state is LeaseState.RETURNED:
            found.append(Unsent("", f"{_reason(submission, lease, None)}. Here is your next one."))
    return found


def _reason(submission: Submission, lease: Lease | None, stored: str | None) -> str:
    if stored:
        return f"We had already saved “{stored}” as your answer there"
    if lease and lease.state is LeaseState.SKIPPED:
        return "You skipped that task"
    if submission.state is PlaceState.STOPPED:
        return "Your tasks were stopped"
    if submission.state is PlaceState.LEFT:
        return "You stopped early"
    if submission.state is PlaceState.AWAY:
        return "Your place timed out"
    if lease and lease.state is LeaseState.RETURNED:
        return "That task went to someone else while you were away"
    return "That step was over already"
