"""Deletes the sentences that a worker wrote, with the votes on them."""

import sqlalchemy as sa

from collector.core.database import db
from collector.models.sentences import Sentence, Vote
from collector.models.tasks import Lease, LeaseState, Task
from collector.models.workers import Worker
from collector.sentences import verdicts

ERASED_BALLOT = {"erased": True}  # in place of its sentence


def erase_sentences(worker: Worker) -> None:
    connection, own = db.session.connection(), Sentence.worker_id == worker.id
    sentences = sa.select(Sentence.id).where(own)
    verdicts.overrule_all(connection.scalars(sentences).all(), accept=False)  # ends the voting

    ballots = sa.select(Task.id).filter_by(author_id=worker.id).correlate(None)
    held = Lease.task_id.in_(ballots) & (Lease.state == LeaseState.HELD)
    for change in (
        sa.update(Lease).where(held).values(state=LeaseState.RETURNED),
        sa.update(Task).filter_by(author_id=worker.id).values(content=ERASED_BALLOT, open_slots=0),
        sa.delete(Vote).where(Vote.sentence_id.in_(sentences)),
        sa.delete(Sentence).where(own),
    ):
        connection.execute(change)
