"""Workers' records. The votes of one who is stopped cease to count, and are bought again."""

import time
from collections import Counter, defaultdict

import sqlalchemy as sa

from collector.core.database import db, lock
from collector.core.errors import Refused
from collector.models.sentences import ACCEPTED, Sentence, Status, Vote
from collector.models.studies import Correction
from collector.models.tasks import Lease
from collector.models.workers import Worker
from collector.sentences import verdicts


def stop(worker: Worker, reason: str) -> None:
    """No more tasks in any campaign. What they have done is still paid."""
    lock(worker)
    worker.stopped = worker.stopped or reason
    _count_votes(worker, False)


def reinstate(worker: Worker) -> None:
    """They may work again, with a clean record of gold questions, and their votes count again."""
    lock(worker)
    if worker.erased_at:
        raise Refused("An erased worker cannot be reinstated.")
    if worker.stopped:
        worker.stopped, worker.reinstated_at = None, time.time()
        _count_votes(worker, True)


def _count_votes(worker: Worker, counted: bool) -> None:
    changing = (Vote.worker_id == worker.id) & (Vote.counted != counted)
    voted_on = sa.select(Sentence).join(Vote).where(changing).order_by(Sentence.id)
    sentences = db.session.scalars(voted_on).all()
    db.session.execute(sa.update(Vote).where(changing).values(counted=counted))
    for sentence in sentences:
        verdicts.recount(sentence)


def record_of(worker_ids: list[int]) -> dict[int, Counter[str]]:
    """What each of these workers has done, in all campaigns."""
    # The verdict on a misread turn judges a guess at its meaning, not the person who typed it.
    assigned = ~sa.exists().where(Correction.sentence_id == Sentence.id)
    counted = [
        (Sentence.worker_id, "written", assigned),
        (Sentence.worker_id, "accepted", assigned & Sentence.status.in_(ACCEPTED)),
        (Sentence.worker_id, "rejected", assigned & (Sentence.status == Status.REJECTED)),
        (Sentence.worker_id, "flagged", assigned & Sentence.flags.is_not(None)),
        (Vote.worker_id, "votes", sa.true()),
        (Vote.worker_id, "flagged", Vote.flags.is_not(None)),
        (Lease.worker_id, "gold", Lease.passed.is_not(None)),
        (Lease.worker_id, "passed", Lease.passed.is_not(None) & Lease.passed),
    ]
    records: dict[int, Counter[str]] = defaultdict(Counter)
    for owner, name, condition in counted:
        query = sa.select(owner, sa.func.count()).where(owner.in_(worker_ids), condition)
        for worker_id, count in db.session.execute(query.group_by(owner)):
            records[worker_id][name] += count
    return records
