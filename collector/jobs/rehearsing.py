"""Rehearsals: scripted workers and then their validators, in a copy of any real campaign."""

import secrets

import numpy as np
import sqlalchemy as sa

from collector.core.database import Json, db, duplicate, lock
from collector.core.errors import Refused
from collector.jobs import queue
from collector.jobs.visiting import visit
from collector.library import open_dataset
from collector.models.campaigns import Campaign, CampaignState, Rule
from collector.models.jobs import ACTIVE, Job, JobKind
from collector.payments import launching
from collector.payments.plan import Plan
from collector.payments.statements import bring_up_to_date
from collector.sentences.harvest import harvest_new
from collector.sentences.verdicts import weigh
from collector.sentences.voice import Voice
from collector.tasks.leasing import tasks_wanted
from collector.tasks.places import has_spare_work
from collector.work.campaigns import collection_of
from collector.work.registry import kind_of
from trainer.common.progress import Progress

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


def rehearse(job: Job, progress: Progress) -> Json:
    campaign, rng = job.campaign, np.random.default_rng()
    assert campaign
    voice = Voice(open_dataset(campaign.dataset).catalog.ontology, rng)
    visits = 0

    def send_into(part: Campaign) -> None:
        nonlocal visits
        role = kind_of(part).scripted(voice, rng)
        visit(part, f"{role.called} {secrets.token_hex(3)}", role)
        visits += 1

    stage = campaign.kind.capitalize()
    while visits < WORKERS and _has_work(campaign):
        progress(stage, visits / WORKERS, None)
        send_into(campaign)
    progress(stage, 1, None)
    if validation := campaign.validation:
        votes = max(1, tasks_wanted(validation))
        while _has_work(validation):
            progress("Validation", max(0, 1 - tasks_wanted(validation) / votes), None)
            send_into(validation)
        progress("Validation", 1, None)

    harvest_new()
    for launch in filter(None, (part.launch for part in campaign.parts)):
        bring_up_to_date(launch)
    return {"message": f"Scripted workers who went from their link to the last page: {visits}."}


def _has_work(campaign: Campaign) -> bool:
    if campaign.rule is Rule.WEIGHTED:
        weigh(campaign)  # which may ask for further votes
    db.session.commit()
    return has_spare_work(campaign)
