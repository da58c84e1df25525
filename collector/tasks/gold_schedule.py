"""When a validator meets a gold question, and which."""

import random

import sqlalchemy as sa

from collector.database import db
from collector.models.tasks import Task
from collector.models.workers import Submission
from collector.tasks.eligibility import NEXT, UNSEEN

_NEXT_GOLD = (
    UNSEEN.where(Task.gold.is_not(None), NEXT.correlate(None).exists())  # never gold alone
    .order_by(sa.func.random())
    .limit(1)
)


def next_gold(submission: Submission) -> int | None:
    """A gold question's id if one is due. A bundle has its gold questions at random places."""
    owed = submission.campaign.gold_per_bundle - submission.gold_done
    if random.random() * (submission.size - submission.done) >= owed:
        return None
    who = {"campaign": submission.campaign_id, "worker": submission.worker_id}
    return db.session.connection().scalar(_NEXT_GOLD, who)
