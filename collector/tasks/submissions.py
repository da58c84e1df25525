"""Finding a worker and their places, and starting a new one."""

import time

import sqlalchemy as sa
from flask import url_for

from collector.core.database import db, insert_once, lock
from collector.core.errors import Refused
from collector.models.campaigns import Campaign
from collector.models.workers import Submission, Worker
from collector.tasks import places


def find_worker(platform: str, external_id: str, rehearsal: bool) -> Worker:
    identity = {"platform": platform, "external_id": external_id, "rehearsal": rehearsal}
    insert_once(Worker, **identity)
    return db.session.scalars(sa.select(Worker).filter_by(**identity)).one()


def places_of(campaign: Campaign, worker: Worker) -> list[Submission]:
    """The oldest first. Only the last can be unfinished."""
    own = sa.select(Submission).filter_by(campaign_id=campaign.id, worker_id=worker.id)
    own = own.order_by(Submission.id).execution_options(populate_existing=True)
    return list(db.session.scalars(own))


def start(campaign: Campaign, worker: Worker, size: int) -> Submission:
    if worker.rehearsal != campaign.rehearsal:
        raise Refused("Rehearsals and real campaigns have separate workers.")
    practised = any(place.practice_left == 0 for place in places_of(campaign, worker))
    submission = Submission(
        campaign=campaign,
        worker=worker,
        size=size,
        seen_at=time.time(),
        practice_left=0 if practised else len(campaign.briefing["practice"]),
    )
    db.session.add(submission)
    db.session.flush()
    return submission


def resume_or_start(campaign: Campaign, worker: Worker) -> Submission:
    """A working place for someone who needs no admission, such as a researcher in a rehearsal."""
    lock(worker)
    for last in places_of(campaign, worker)[-1:]:
        places.reopen(last)
        if last.is_working:
            return last
    return start(campaign, worker, campaign.bundle_size)


def work_url(submission: Submission) -> str:
    return url_for("work.show", token=submission.token)
