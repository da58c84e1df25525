"""A worker's visit, from being admitted to finishing."""

import time

import sqlalchemy as sa
from flask import url_for

from collector.database import db, insert_once, lock
from collector.errors import Refused
from collector.models.campaigns import Campaign
from collector.models.tasks import LeaseState
from collector.models.workers import Outcome, Submission, Worker
from collector.tasks import leasing


def find_worker(platform: str, external_id: str, rehearsal: bool) -> Worker:
    identity = {"platform": platform, "external_id": external_id, "rehearsal": rehearsal}
    insert_once(Worker, **identity)
    return db.session.scalars(sa.select(Worker).filter_by(**identity)).one()


def resume_or_start(campaign: Campaign, worker: Worker) -> Submission:
    """The worker's unfinished submission, or a new one. Their recruiter decides who gets in."""
    if worker.rehearsal != campaign.rehearsal:
        raise Refused("Rehearsals and real campaigns have separate workers.")
    lock(worker)
    own = sa.select(Submission).filter_by(campaign_id=campaign.id, worker_id=worker.id)
    earlier = db.session.scalars(own).all()
    if unfinished := [submission for submission in earlier if submission.outcome is None]:
        return unfinished[0]
    practised = any(submission.practice_left == 0 for submission in earlier)
    practice_left = 0 if practised else len(campaign.briefing["practice"])
    submission = Submission(campaign=campaign, worker=worker, practice_left=practice_left)
    db.session.add(submission)
    db.session.flush()
    return submission


def finish(submission: Submission, outcome: Outcome) -> bool:
    """End the submission and free its task. True for one caller only, however many ask."""
    lock(submission)
    if submission.outcome is not None:
        return False
    submission.outcome, submission.finished_at = outcome, time.time()
    if held := leasing.held_by(submission):
        leasing.give_back(*held, LeaseState.RETURNED)
    return True


def work_url(submission: Submission) -> str:
    return url_for("work.show", token=submission.token)
