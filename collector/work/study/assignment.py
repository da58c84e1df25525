"""Which agent a worker meets next."""

import random
from collections import Counter

import sqlalchemy as sa

from collector.core.database import db
from collector.models.studies import Dialogue, Stage, Study
from collector.models.tasks import Lease


def start_dialogue(study: Study, lease: Lease) -> Dialogue:
    """With an agent that the worker has met least, so each round holds every agent once.

    Among those it is one that has had this place least often with all workers, so that no agent
    gains from practice or loses to tiredness. Chance decides the rest.
    """
    arms = [arm.id for arm in study.arms]
    met = _count(arms, Dialogue.worker_id == lease.worker_id, Dialogue.stage != Stage.HISTORY)
    place = met.total() + 1
    placed = _count(arms, Dialogue.place == place)
    dialogue = Dialogue(
        arm_id=min(arms, key=lambda arm: (met[arm], placed[arm], random.random())),
        lease_id=lease.id,
        task_id=lease.task_id,
        submission_id=lease.submission_id,
        worker_id=lease.worker_id,
        place=place,
    )
    db.session.add(dialogue)
    db.session.flush()
    return dialogue


def _count(arms: list[int], *conditions: sa.ColumnElement[bool]) -> Counter[int]:
    own = sa.select(Dialogue.arm_id, sa.func.count()).where(Dialogue.arm_id.in_(arms), *conditions)
    return Counter({row[0]: row[1] for row in db.session.execute(own.group_by(Dialogue.arm_id))})
