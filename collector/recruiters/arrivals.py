"""Lets in the people whom a platform sends.

The platform has already given them a place, whose cost is reserved, so neither a pause nor a lack
of work turns them away: they finish with nothing to do, and are paid.
"""

from collections.abc import Mapping

from sqlalchemy import select

from collector.database import db
from collector.errors import Refused
from collector.models.payments import Launch, Payment, PaymentState
from collector.models.workers import Outcome, Submission, Worker
from collector.payments import earnings
from collector.payments.locking import lock_launch
from collector.recruiters.base import Arrival, Platform
from collector.tasks.submissions import find_worker, finish, resume_or_start

LIMIT_REACHED = "You have reached your limit in this study. Thank you for your work."
STARTS_AFRESH = (Outcome.DECLINED, Outcome.ABANDONED)


def enter(launch: Launch, platform: Platform, query: Mapping[str, str]) -> Submission | None:
    """The arrival's submission, the same one each time; None for someone who is only looking."""
    arrival = platform.arrival(query)
    if arrival is None:
        return None
    if submission := _resumable(_payment_for(launch, arrival)):
        return submission
    platform.verify(query, launch.postings)

    lock_launch(launch)
    worker = find_worker(launch.recruiter, arrival.worker_id, launch.campaign.rehearsal)
    _displace_others(launch, arrival, worker)
    earnings.catch_up(launch)
    payment = _payment_for(launch, arrival)
    if submission := _resumable(payment):
        return submission
    if payment and payment.state not in (PaymentState.VOID, PaymentState.UNDECIDED):
        raise Refused("Your part in this study has been settled already.")
    if has_reached_limit(launch, worker):
        raise Refused(f"{LIMIT_REACHED} Please return this one, so that someone else can take it.")

    submission = resume_or_start(launch.campaign, worker)
    if earlier := earnings.payment_of(submission):
        # They took another place before finishing, and their work moves with them.
        earlier.submission = None
        earlier.move(PaymentState.VOID)
        db.session.flush()
    payment = payment or earnings.open_payment(launch, worker, arrival.submission_id)
    payment.submission = submission
    payment.move(PaymentState.WORKING)
    if worker.stopped:
        finish(submission, Outcome.STOPPED)
    return submission


def has_reached_limit(launch: Launch, worker: Worker) -> bool:
    """Nobody is paid a second time for finding nothing to do, or for being stopped."""
    own = select(Submission.outcome).filter_by(campaign_id=launch.campaign_id, worker_id=worker.id)
    outcomes = db.session.scalars(own).all()
    ran_dry = launch.place_cents > 0 and Outcome.NO_WORK in outcomes
    complete = outcomes.count(Outcome.COMPLETE)
    return ran_dry or Outcome.STOPPED in outcomes or complete >= launch.bundles_per_worker


def _payment_for(launch: Launch, arrival: Arrival) -> Payment | None:
    own = select(Payment).filter_by(
        launch_id=launch.id, reference=arrival.submission_id, payee=arrival.worker_id
    )
    return db.session.scalar(own.execution_options(populate_existing=True))


def _resumable(payment: Payment | None) -> Submission | None:
    submission = payment.submission if payment else None
    return submission if submission and submission.outcome not in STARTS_AFRESH else None


def _displace_others(launch: Launch, arrival: Arrival, worker: Worker) -> None:
    """Whoever had this id before has given the place up, so their task goes back to the pool."""
    others = (
        select(Submission)
        .join(Payment)
        .where(Payment.launch_id == launch.id, Payment.reference == arrival.submission_id)
        .where(Payment.worker_id != worker.id, Submission.outcome.is_(None))
    )
    for submission in db.session.scalars(others).all():
        finish(submission, Outcome.ABANDONED)
