"""Erases a worker's data at their request.

Their payments stay, as accounts must, with the id that was paid. Nothing links those to a word
that they wrote or a vote that they cast.
"""

import secrets
import time

import sqlalchemy as sa

from collector.damage.shapes import ERASED_TASK
from collector.database import db, lock
from collector.errors import Refused
from collector.models.payments import Payment
from collector.models.sentences import Sentence, Vote
from collector.models.tasks import Lease, LeaseState, Task
from collector.models.workers import PlaceState, Submission, Worker
from collector.quality import standing, verdicts
from collector.study.erasure import erase_dialogues
from collector.tasks import places


def is_named(name: str) -> sa.ColumnElement[bool]:
    """By pseudonym, or by the id that the worker knows themselves by."""
    same_id = sa.func.lower(Worker.external_id).in_([sa.func.lower(name), name.casefold()])
    return (Worker.pseudonym == name) | same_id


def lookup_worker(name: str) -> Worker:
    workers = db.session.scalars(sa.select(Worker).where(is_named(name))).all()
    if not workers:
        raise Refused(f"No worker has the id or pseudonym {name!r}.")
    if len(workers) > 1:
        choices = ", ".join(f"{worker.pseudonym} ({worker.platform})" for worker in workers)
        raise Refused(f"Several workers have that id; name one of {choices}.")
    return workers[0]


def erase(worker: Worker) -> None:
    """Delete their chats, their sentences and the votes on those, and their votes (bought anew)."""
    for submission in db.session.scalars(sa.select(Submission).filter_by(worker=worker)).all():
        places.close(submission, PlaceState.LEFT)
        submission.drafts = None
    standing.stop(worker, "erased")
    own = Sentence.worker_id == worker.id
    for sentence in db.session.scalars(sa.select(Sentence).where(own).order_by(Sentence.id)).all():
        verdicts.overrule(sentence, accept=False)  # ends the voting on it
    lock(worker)
    erase_dialogues(worker)

    ballots = sa.select(Sentence.ballot_id).where(own)
    on_theirs = Vote.sentence_id.in_(sa.select(Sentence.id).where(own))
    held = Lease.task_id.in_(ballots) & (Lease.state == LeaseState.HELD)
    unpaid = Payment.pay_cents + Payment.bonus_cents == 0  # a volunteer is in no accounts
    for change in (
        sa.update(Lease).where(held).values(state=LeaseState.RETURNED),
        sa.update(Lease).where(Lease.worker_id == worker.id).values(passed=None),
        sa.update(Task).where(Task.id.in_(ballots)).values(content=ERASED_TASK, open_slots=0),
        sa.delete(Vote).where((Vote.worker_id == worker.id) | on_theirs),
        sa.delete(Sentence).where(own),
        sa.update(Payment).where(Payment.worker_id == worker.id, unpaid).values(payee="erased"),
    ):
        db.session.connection().execute(change)
    worker.external_id, worker.erased_at = f"erased-{secrets.token_hex(8)}", time.time()
