"""What a validator who makes no mistake would answer."""

from collector.core.database import db
from collector.models.tasks import Lease, Task


def task_of(app, visitor):
    with app.app_context():
        lease = db.session.get(Lease, int(visitor.field("step").partition(".")[0]))
        return db.session.get(Task, lease.task_id)


def right_vote(app, visitor):
    """Approves of every real sentence."""
    task = task_of(app, visitor)
    garbled = "garbled" in task.content
    return {"natural": not garbled, "complete": garbled or task.gold is not False}


def wrong_vote(app, visitor):
    return {question: not answer for question, answer in right_vote(app, visitor).items()}
