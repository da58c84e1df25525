"""Finds the gold question that a validator is due to meet."""

import sqlalchemy as sa

from collector.core.database import db
from collector.models.tasks import Lease, LeaseState, Task
from collector.models.workers import Submission
from collector.tasks.leasing import NEXT, UNSEEN
from collector.tasks.set_aside import IS_SET_ASIDE
from collector.work.validation.screening import GoldAnswer, GoldKind, follow_up, kinds_due

_GARBLED = Task.content["garbled"].as_boolean().is_not(None)
_UNSEEN_GOLD = UNSEEN.where(Task.gold.is_not(None), ~IS_SET_ASIDE)
_NEXT_OF_KIND = {
    kind: _UNSEEN_GOLD.where(condition).order_by(sa.func.random()).limit(1)
    for kind, condition in {
        GoldKind.SOUND: Task.gold,
        GoldKind.WRONG: ~Task.gold & ~_GARBLED,
        GoldKind.GARBLED: _GARBLED,
    }.items()
}
_ANSWERED = (
    sa.select(Task.gold, _GARBLED, Lease.passed, Lease.submission_id)
    .join(Lease)
    .where(Task.campaign_id == sa.bindparam("campaign"), Task.gold.is_not(None))
    .where(Lease.worker_id == sa.bindparam("worker"), Lease.state == LeaseState.DONE)
    .where(Lease.shown_at > sa.bindparam("since"))
    .order_by(Lease.shown_at)
)


def next_gold(submission: Submission) -> int | None:
    """A gold question's id, if one is due. A kind of which none is left is passed over."""
    if not (per_bundle := submission.campaign.gold_per_bundle):
        return None
    record, who = gold_record(submission), _who(submission)
    if (doubted := follow_up(record)) and (again := db.session.scalar(_NEXT_OF_KIND[doubted], who)):
        return again
    owed, tasks_left = per_bundle - submission.gold_done, submission.size - submission.done
    kinds = kinds_due(record, per_bundle, owed, tasks_left)
    if not kinds or db.session.scalar(NEXT, who) is None:  # never gold alone
        return None
    return next(filter(None, (db.session.scalar(_NEXT_OF_KIND[kind], who) for kind in kinds)), None)


def gold_record(submission: Submission) -> list[GoldAnswer]:
    """The worker's answers to this campaign's gold questions, since they were last reinstated."""
    which = _who(submission) | {"since": submission.worker.reinstated_at or 0}
    return [
        GoldAnswer(GoldKind.of(gold, {"garbled": garbled}), passed, bundle == submission.id)
        for gold, garbled, passed, bundle in db.session.execute(_ANSWERED, which)
    ]


def _who(submission: Submission) -> dict[str, float]:
    return {"campaign": submission.campaign_id, "worker": submission.worker_id}
