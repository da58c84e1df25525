"""Which tasks a worker may take. Each query is given a `campaign` and a `worker`, by id."""

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from collector.models.tasks import Lease, LeaseState, Task

_WORKER = sa.bindparam("worker", type_=sa.Integer)
UNSEEN = sa.select(Task.id).where(
    Task.campaign_id == sa.bindparam("campaign"),
    ~sa.exists().where(
        Lease.task_id == Task.id, Lease.worker_id == _WORKER, Lease.state != LeaseState.RETURNED
    ),
)
_MET = aliased(Task)
_NEW_TARGET = Task.target.is_(None) | ~sa.exists().where(
    _MET.target == Task.target, Lease.task_id == _MET.id, Lease.worker_id == _WORKER
)
NEXT = (
    UNSEEN.where(sa.text("task.open_slots > 0"), Task.author_id.is_distinct_from(_WORKER))
    .where(_NEW_TARGET)
    .order_by(Task.id)
    .limit(1)
)
