"""Sets a rehearsal up. A real campaign is rehearsed in a copy, so its own data is never touched."""

from typing import Any, TypeVar

import sqlalchemy as sa

from collector.core.database import Base, db, lock
from collector.core.errors import Refused
from collector.jobs import queue
from collector.models.campaigns import Campaign, CampaignState
from collector.models.jobs import ACTIVE, Job, JobKind
from collector.models.studies import Study
from collector.models.tasks import Task
from collector.payments import launching
from collector.payments.plan import Plan
from collector.work.campaigns import collection_of

WORKERS = 4  # writers or chatters in one go; validators come until no vote is wanted
BUNDLES_COPIED = 3 * WORKERS  # leaves work for a second go, and for the researcher

B = TypeVar("B", bound=Base)


def start_rehearsal(campaign: Campaign, actor: str) -> Job:
    """Send scripted workers into `campaign` if it is a rehearsal, or else into a new copy.

    If some are on their way already, that job is the answer. Commits.
    """
    campaign = collection_of(campaign)
    lock(campaign)
    origin = {"campaign": campaign.id, "drafted_at": campaign.created_at}
    under_way = sa.select(Job).where(Job.kind == JobKind.REHEARSAL, Job.state.in_(ACTIVE))
    for job in db.session.scalars(under_way).all():
        if job.campaign_id == campaign.id or job.settings == origin:
            db.session.commit()
            return job
    stage = campaign if campaign.rehearsal else _copy_campaigns(campaign)
    for part in stage.parts:
        if part.launch is None:
            launching.confirm(part, launching.estimate(part, Plan()), actor)
        if part.state is not CampaignState.OPEN:
            raise Refused(f"The {part.kind} campaign is {part.state}, so it admits no workers.")
    return queue.submit(
        Job(kind=JobKind.REHEARSAL, name=stage.name, campaign=stage, settings=origin)
    )


def latest_job(campaign: Campaign) -> Job | None:
    return db.session.scalar(sa.select(Job).filter_by(campaign=campaign).order_by(Job.id.desc()))


def _copy_campaigns(real: Campaign) -> Campaign:
    assert real.validation
    fresh = {"rehearsal": True, "state": CampaignState.DRAFT}
    validation = _copy(real.validation, **fresh)
    copy = _copy(real, validation_id=validation.id, **fresh)
    own = sa.select(Task).filter_by(campaign_id=real.id).order_by(Task.id)
    tasks = db.session.scalars(own.limit(BUNDLES_COPIED * real.bundle_size)).all()
    for task in tasks:
        _copy(task, campaign_id=copy.id, open_slots=1, step=0)
    gold = sa.select(Task).where(Task.campaign_id == real.validation_id, Task.gold.is_not(None))
    for task in db.session.scalars(gold).all():
        _copy(task, campaign_id=validation.id)
    if study := db.session.get(Study, real.id):
        _copy(study, id=copy.id, dialogues=len(tasks))
        for arm in study.arms:
            _copy(arm, study_id=copy.id)
    return copy


def _copy(row: B, **changes: Any) -> B:
    names = set(sa.inspect(type(row)).columns.keys()) - {"id", "created_at"}
    copy = type(row)(**{name: getattr(row, name) for name in names} | changes)
    db.session.add(copy)
    db.session.flush()
    return copy
