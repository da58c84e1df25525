"""Puts the dialogues that an erased worker wrote on offer again."""

import sqlalchemy as sa

from collector.core.database import db
from collector.models.campaigns import Campaign
from collector.models.sentences import Sentence
from collector.models.tasks import Lease, Task
from collector.models.workers import PlaceState, Submission, Worker
from collector.sentences.progress import LACKS_TURNS
from collector.tasks import leasing


def offer_dialogues_again(worker: Worker, kind: str) -> None:
    """One that only they had begun starts over. Any other keeps its turns, and a copy is offered.

    Imported sentences were not among those that the collection asked for.
    """
    theirs = sa.select(Sentence.task_id).join(Submission).join(Campaign)
    theirs = theirs.where(Sentence.worker_id == worker.id, Campaign.kind == kind)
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
