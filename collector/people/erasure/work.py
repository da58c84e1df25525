"""Deletes what a worker wrote and how they voted, and puts that work on offer again."""

import sqlalchemy as sa

from collector.core.damage.shapes import ERASED_TASK
from collector.core.database import db
from collector.models.campaigns import Campaign, Kind
from collector.models.sentences import Sentence, Vote
from collector.models.tasks import Lease, LeaseState, Task
from collector.models.workers import PlaceState, Submission, Worker
from collector.sentences import verdicts
from collector.sentences.progress import LACKS_TURNS
from collector.tasks import leasing, places


def close_places(worker: Worker) -> None:
    for submission in db.session.scalars(sa.select(Submission).filter_by(worker=worker)).all():
        places.close(submission, PlaceState.LEFT)
    db.session.execute(sa.update(Submission).filter_by(worker_id=worker.id).values(drafts=None))


def erase_sentences_and_votes(worker: Worker) -> None:
    """With the votes on their sentences. They must be stopped, which buys their votes anew."""
    connection, own = db.session.connection(), Sentence.worker_id == worker.id
    sentences = sa.select(Sentence.id).where(own)
    verdicts.overrule_all(connection.scalars(sentences).all(), accept=False)  # ends the voting
    _offer_dialogues_again(worker)
    ballots = sa.select(Task.id).filter_by(author_id=worker.id).correlate(None)
    held = Lease.task_id.in_(ballots) & (Lease.state == LeaseState.HELD)
    for change in (
        sa.update(Lease).where(held).values(state=LeaseState.RETURNED),
        sa.update(Lease).where(Lease.worker_id == worker.id).values(passed=None),
        sa.update(Task).filter_by(author_id=worker.id).values(content=ERASED_TASK, open_slots=0),
        sa.delete(Vote).where((Vote.worker_id == worker.id) | Vote.sentence_id.in_(sentences)),
        sa.delete(Sentence).where(own),
    ):
        connection.execute(change)


def _offer_dialogues_again(worker: Worker) -> None:
    """One that only they had begun starts over. Any other keeps its turns, and a copy is offered.

    Imported sentences were not among those that the collection asked for.
    """
    theirs = sa.select(Sentence.task_id).join(Submission).join(Campaign)
    theirs = theirs.where(Sentence.worker_id == worker.id, Campaign.kind == Kind.PARAPHRASE)
    theirs = theirs.where(Submission.state != PlaceState.IMPORTED).correlate(None)
    spoilt = Task.id.in_(theirs) & ~LACKS_TURNS  # or an earlier erasure has made its copy
    shared = sa.exists().where(Sentence.task_id == Task.id, Sentence.worker_id != worker.id)
    taken = sa.exists().where(Lease.task_id == Task.id, leasing.IS_HELD)
    restarts = sa.and_(Task.open_slots > 0, ~shared, ~taken)
    copies = sa.select(Task.campaign_id, Task.content, sa.literal(1), sa.literal(0))
    copies = copies.where(spoilt, ~restarts).order_by(Task.id)
    for change in (
        sa.insert(Task).from_select(["campaign_id", "content", "open_slots", "step"], copies),
        sa.update(Task).where(spoilt, restarts).values(step=0),
    ):
        db.session.connection().execute(change)
