"""The moves of a person's place: closing it, timing out, and coming back to it.

A working place holds work: as many tasks as its person has yet to do are kept from newcomers.
Closing it frees them. `payments/admission.py` says whether someone may have a place, or have it
back, and `payments/earnings.py` what it has earned.
"""

import time

import sqlalchemy as sa

from collector.core.database import db, lock
from collector.models.campaigns import Campaign
from collector.models.tasks import Lease, LeaseState
from collector.models.workers import IS_WORKING, PlaceState, Submission
from collector.tasks import leasing

FINAL = (PlaceState.COMPLETE, PlaceState.IMPORTED)  # any other closed place can be reopened

_WORKING = sa.text(f"submission.{IS_WORKING}")  # a literal, which lets the partial index serve


def earns_full_pay(submission: Submission, state: PlaceState) -> bool:
    """If the place closed now, in that state."""
    if state is PlaceState.STOPPED and not submission.earned:
        # A platform pays all or nothing. A link pays a share to someone who met only gold.
        return submission.worked > submission.gold_done or not submission.worker.came_by_link
    return submission.earned or state in (PlaceState.COMPLETE, PlaceState.NO_WORK)


def close(submission: Submission, state: PlaceState) -> None:
    """End the work and free its task. Someone who is away can still end it in another way."""
    lock(submission)
    if submission.state not in (PlaceState.WORKING, PlaceState.AWAY):
        return
    submission.state = state
    submission.finished_at = submission.finished_at or submission.seen_at
    submission.earned = earns_full_pay(submission, state)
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
    away = sa.update(Submission).where(Submission.id.in_(idle))
    away = away.values(state=PlaceState.AWAY, finished_at=Submission.seen_at).returning(Submission)
    gone = db.session.scalars(away.execution_options(populate_existing=True)).all()
    own = Lease.submission_id.in_([submission.id for submission in gone])
    # In one order, so that two sweeps cannot deadlock.
    leases = db.session.scalars(
        sa.select(Lease).where(own, leasing.IS_HELD).order_by(Lease.task_id)
    )
    had_task = set()
    for lease in leases.all():
        leasing.give_back(lease, LeaseState.RETURNED)
        had_task.add(lease.submission_id)
    for submission in gone:  # silence ends some places just as their next request would have
        if submission.worker.stopped:
            close(submission, PlaceState.STOPPED)
        elif submission.earned and submission.id not in had_task:
            close(submission, PlaceState.NO_WORK)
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
