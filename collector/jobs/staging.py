"""Sets a rehearsal up. A real campaign is rehearsed in a copy, so its own data is never touched."""

import sqlalchemy as sa

from collector.core.database import db, duplicate, lock
from collector.core.errors import Refused
from collector.jobs import queue
from collector.models.campaigns import Campaign, CampaignState
from collector.models.jobs import ACTIVE, Job, JobKind
from collector.payments import launching
from collector.payments.plan import Plan
from collector.work.campaigns import collection_of
from collector.work.registry import kind_of

WORKERS = 4  # writers or chatters in one go; validators come until no vote is wanted
BUNDLES_COPIED = 3 * WORKERS  # leaves work for a second go, and for the researcher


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
    stage = campaign if campaign.rehearsal else _copy(campaign)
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


def _copy(real: Campaign) -> Campaign:
    validation_id = _copy(real.validation).id if real.validation else None
    copy = duplicate(real, validation_id=validation_id, rehearsal=True, state=CampaignState.DRAFT)
    kind_of(real).copy_tasks(real, copy, BUNDLES_COPIED * real.bundle_size)
    return copy
