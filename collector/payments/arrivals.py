"""Lets in the people whom a platform sends.

The platform has already given them a place, whose cost is reserved, so neither a pause nor a lack
of work turns them away: they finish with nothing to do, and are paid. Only the quote does, when a
platform has refilled a place whose first holder must be paid too.
"""

import time
from collections.abc import Mapping

from sqlalchemy import select

from collector.core.database import db
from collector.core.errors import Refused
from collector.models.payments import IN_PLACE, Launch, Payment, PaymentState
from collector.models.workers import PlaceState, Submission
from collector.payments import admission, earnings, syncing
from collector.payments.locking import lock_launch
from collector.recruiters.base import Arrival, Platform, PlatformError
from collector.tasks import places, submissions

PLEASE_RETURN = "Please return this one, so that someone else can take it."


def enter(launch: Launch, platform: Platform, query: Mapping[str, str]) -> Submission | None:
    """The arrival's place, the same one each time; None for someone who is only looking."""
    arrival = platform.arrival(query)
    if arrival is None:
        return None
    if submission := _known(launch, platform, arrival):
        if submission.state is PlaceState.DECLINED:
            admission.come_back(submission)
        return submission
    platform.verify(query, launch.postings)
    failure = None
    if not (admission.has_room(launch) and places.has_spare_work(launch.campaign)):
        listing, _ = syncing.sync(launch, platform)  # they may replace someone who has just gone
        failure = listing.failures.get(arrival.posting_id)

    lock_launch(launch)
    _displace_others(launch, arrival)
    admission.bring_up_to_date(launch)
    try:
        return _known(launch, platform, arrival) or _admit(launch, arrival)
    except Refused as refusal:
        if failure and str(refusal) == admission.FULL:  # it may only seem so
            raise PlatformError(failure) from refusal
        raise Refused(f"{refusal} {PLEASE_RETURN}") from refusal


def _admit(launch: Launch, arrival: Arrival) -> Submission:
    campaign = launch.campaign
    worker = submissions.find_worker(launch.recruiter, arrival.worker_id, campaign.rehearsal)
    payment = _payment_for(launch, arrival)
    if payment and payment.state not in (*admission.UNFINISHED, PaymentState.UNDECIDED):
        raise Refused(admission.SETTLED)
    submission = admission.unfinished_place(launch, worker)
    if submission and (earlier := earnings.payment_of(submission)):
        # They took another place before finishing, and their work moves with them.
        if submission.earned or earlier.state not in admission.UNFINISHED:
            raise Refused(admission.LIMIT_REACHED)
        earlier.submission = None
        earlier.move(PaymentState.VOID)
    payment = payment or earnings.open_payment(launch, worker, arrival.submission_id)
    if payment.state not in IN_PLACE and not admission.has_room(launch):
        raise Refused(admission.FULL)
    db.session.flush()
    payment.submission = submission or submissions.start(campaign, worker, campaign.bundle_size)
    payment.posting_id, payment.admitted_at = arrival.posting_id, time.time()
    payment.lapsed_at = None
    payment.move(PaymentState.WORKING)
    places.reopen(payment.submission)
    if worker.stopped:
        places.close(payment.submission, PlaceState.STOPPED)
    return payment.submission


def _payment_for(launch: Launch, arrival: Arrival) -> Payment | None:
    own = select(Payment).filter_by(
        launch_id=launch.id, reference=arrival.submission_id, payee=arrival.worker_id
    )
    return db.session.scalar(own.execution_options(populate_existing=True))


def _known(launch: Launch, platform: Platform, arrival: Arrival) -> Submission | None:
    """Their place, unless the platform took it back and must vouch for them again."""
    payment = _payment_for(launch, arrival)
    gone = [PaymentState.VOID, *([] if platform.rules.pays_lapsed else [PaymentState.LAPSED])]
    return payment.submission if payment and payment.state not in gone else None


def _displace_others(launch: Launch, arrival: Arrival) -> None:
    """Whoever had this id before has given the place up."""
    others = select(Payment).filter_by(launch_id=launch.id, reference=arrival.submission_id)
    others = others.where(Payment.payee != arrival.worker_id, Payment.state.in_(IN_PLACE))
    for payment in db.session.scalars(others.execution_options(populate_existing=True)).all():
        syncing.lapse(payment)
