"""The moves of a person's place: closing it, timing out, and coming back to it.

A working place holds work: as many tasks as its person has yet to do are kept from newcomers.
Closing it frees them. `payments/admission.py` says whether someone may have a place, or have it
back, and `payments/earnings.py` what it has earned.
"""

import time

import sqlalchemy as sa

from collector.database import db, lock
from collector.models.campaigns import Campaign, CampaignState
from collector.models.tasks import Lease, LeaseState
from collector.models.workers import IS_WORKING, PlaceState, Submission
from collector.tasks import leasing

FINAL = (PlaceState.COMPLETE, PlaceState.IMPORTED)  # any other closed place can be reopened
EARNS_FULL_PAY = (PlaceState.COMPLETE, PlaceState.NO_WORK, PlaceState.STOPPED)

_WORKING = sa.text(f"submission.{IS_WORKING}")  # a literal, which lets the partial index serve


def close(submission: Submission, state: PlaceState) -> None:
    """End the work and free its task. Someone who is away can still end it in another way."""
    lock(submission)
    if submission.state not in (PlaceState.WORKING, PlaceState.AWAY):
        return
    submission.state = state
    submission.finished_at = submission.finished_at or submission.seen_at
    submission.earned |= state in EARNS_FULL_PAY
    if held := leasing.held_by(submission):
        leasing.give_back(held[0], LeaseState.RETURNED)


def reopen(submission: Submission) -> None:
    """Go on where they stopped: with the same task, unless someone else has taken it."""
    lock(submission)
    if submission.finished_at is None or submission.state in FINAL:
        return
    submission.seen_at = time.time()
    submission.seconds_away += submission.seen_at - submission.finished_at
    submission.state, submission.finished_at = PlaceState.WORKING, None
    leasing.take_up_again(submission)


def time_out() -> bool:
    """Close the places of people who have gone silent, and say whether there were any."""
    now = time.time()
    minutes = sa.select(Campaign.lease_minutes).where(Campaign.id == Submission.campaign_id)
    expired = sa.exists().where(
        Lease.submission_id == Submission.id, leasing.IS_HELD, Lease.expires_at < now
    )
    silent = expired | (Submission.seen_at < now - 60 * minutes.scalar_subquery())
    idle = sa.select(Submission.id).where(_WORKING, silent)
    if db.session.scalar(idle.limit(1)) is None:
        return False  # without taking a write lock
    # A place that is locked is answering at this moment.
    idle = idle.correlate(None).with_for_update(key_share=True, skip_locked=True)
    gone = db.session.scalars(
        sa.update(Submission)
        .where(Submission.id.in_(idle))
        .values(state=PlaceState.AWAY, finished_at=Submission.seen_at)
        .returning(Submission.id)
    ).all()
    leases = sa.select(Lease).where(Lease.submission_id.in_(gone), leasing.IS_HELD)
    # In one order, so that two sweeps cannot deadlock.
    for lease in db.session.scalars(leases.order_by(Lease.task_id)).all():
        leasing.give_back(lease, LeaseState.RETURNED)
    return bool(gone)


def has_spare_work(campaign: Campaign) -> bool:
    """Whether any task is left over once everyone at work has had theirs."""
    gold_left = campaign.gold_per_bundle - Submission.gold_done
    left = Submission.size - Submission.done - sa.case((gold_left > 0, gold_left), else_=0)
    busy = sa.exists().where(Lease.submission_id == Submission.id, leasing.IS_HELD)
    at_work = sa.select(Submission.worker_id, left, busy).filter_by(campaign_id=campaign.id)
    places = db.session.execute(at_work.where(_WORKING, left > 0)).all()
    spare = leasing.tasks_wanted(campaign) - sum(tasks for _, tasks, _ in places)
    # Nobody holds more than they could take: a sentence's second vote is for someone else.
    for worker_id, tasks, in_hand in places:
        if spare > 0:
            break
        spare += max(0, tasks - in_hand - leasing.count_open(campaign.id, worker_id, tasks))
    return spare > 0


def work_is_on_its_way(campaign: Campaign) -> bool:
    """Whether sentences are yet to be written that `campaign` will validate."""
    source = db.session.scalar(sa.select(Campaign).filter_by(validation_id=campaign.id))
    if source is None or source.state is CampaignState.CLOSED:
        return False
    return leasing.tasks_wanted(source) > 0
