"""Brings payments into line with what the platform says of each submission.

The platform is the authority on what was approved or rejected, so a step that was cut short, or
one that a researcher took on the platform's own site, is found here and recorded once.
"""

import time
from collections import Counter

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from collector.database import db
from collector.models.payments import IN_PLACE, SETTLED, Launch, Payment, PaymentState
from collector.models.workers import PlaceState
from collector.payments import earnings, ledger
from collector.payments.locking import changing
from collector.recruiters.base import Platform, Standing
from collector.tasks import places
from collector.tasks.submissions import find_worker

GRACE_SECONDS = 600  # after the time allowed, for a platform's lists to catch up
NEVER_SUBMITTED = (
    "Finished here but never submitted on the platform, which therefore cannot pay it. "
    "Pay them another way, then mark it as paid."
)
_UNCLAIMED = (PaymentState.WORKING, PaymentState.VOID, PaymentState.LAPSED, PaymentState.STRANDED)


def sync(launch: Launch, platform: Platform) -> list[Payment]:
    """Apply the platform's list, and return the payments whose submissions await review."""
    rows, posting_of = {}, {}
    for posting_id in {o.posting_id for o in launch.offers if o.posting_id and not o.filled}:
        for row in platform.submissions(posting_id):
            rows[row.id, row.worker_id], posting_of[row.id] = row, posting_id
    with changing(launch):
        earnings.catch_up(launch)
        payments = _payments(launch)
        for key, row in rows.items():
            if key not in payments and row.standing not in (Standing.WORKING, Standing.GIVEN_UP):
                stranger = find_worker(launch.recruiter, row.worker_id, launch.campaign.rehearsal)
                payments[key] = earnings.open_payment(launch, stranger, row.id)
    final = [Standing.APPROVED, *([] if platform.rules.refills_rejected else [Standing.REJECTED])]
    awaiting, decided = [], Counter[str]()
    for key, payment in payments.items():
        standing = rows[key].standing if key in rows else None
        if standing is None and (payment.reference in posting_of or _is_overdue(payment)):
            if payment.state in IN_PLACE:
                with changing(launch, payment):
                    lapse(payment)
        elif standing and _is_news(payment, standing):
            with changing(launch, payment):
                if _is_news(payment, standing):  # another process may have been quicker
                    _observe(payment, standing)
        if standing is Standing.SUBMITTED:
            awaiting.append(payment)
        elif standing in final and payment.state not in IN_PLACE:
            decided[posting_of[payment.reference]] += 1
    with changing(launch):
        _mark_filled(launch, decided)
    return awaiting


def time_allowed(launch: Launch) -> float:
    return launch.terms.time_allowed.total_seconds() + GRACE_SECONDS


def _payments(launch: Launch) -> dict[tuple[str, str], Payment]:
    own = select(Payment).filter_by(launch_id=launch.id).order_by(Payment.id)
    own = own.options(joinedload(Payment.submission)).execution_options(populate_existing=True)
    return {(payment.reference, payment.payee): payment for payment in db.session.scalars(own)}


def _is_overdue(payment: Payment) -> bool:
    arrived = payment.submission.arrived_at if payment.submission else 0
    return payment.state not in SETTLED and time.time() > arrived + time_allowed(payment.launch)


def _is_at_work(payment: Payment) -> bool:
    return payment.submission is not None and payment.submission.is_working


def _is_news(payment: Payment, standing: Standing) -> bool:
    state = payment.state
    match standing:
        case Standing.APPROVED:
            # Someone approved ahead of time may still earn their bonus, so wait for them.
            working = _is_at_work(payment) and not _is_overdue(payment)
            return not (payment.paid_cents or working or state is PaymentState.SENDING)
        case Standing.REJECTED:
            return not payment.paid_cents and state not in (
                PaymentState.SENDING,
                PaymentState.REJECTED,
            )
        case Standing.SUBMITTED:
            return state in _UNCLAIMED or (
                state is PaymentState.UNDECIDED and earnings.is_earned(payment)
            )
        case Standing.GIVEN_UP:
            finishing_late = payment.lapsed_at and _is_at_work(payment)
            return state in IN_PLACE and not finishing_late
    return False


def _observe(payment: Payment, standing: Standing) -> None:
    _close_place(payment)
    earnings.assess(payment, in_shares=False)
    if standing is Standing.APPROVED:
        earnings.record_approval(payment)
    elif standing is Standing.REJECTED:
        earnings.record_rejection(payment)
    elif standing is Standing.SUBMITTED:
        ledger.hold(payment, 0)  # its place covers it after all
        payment.lapsed_at = None
        if earnings.is_earned(payment):
            payment.move(PaymentState.OWED)
        else:
            payment.move(PaymentState.UNDECIDED, _what_is_missing(payment))
    else:
        # The platform will not approve a submission that was given up, but it passes on a bonus.
        _record_loss(payment, PaymentState.BONUS_DUE)


def lapse(payment: Payment) -> None:
    """The platform does not list this submission, and it is too late for it to appear."""
    if payment.state in IN_PLACE:
        _close_place(payment)
        _record_loss(payment, PaymentState.STRANDED, NEVER_SUBMITTED)
    if payment.state is PaymentState.STRANDED:
        ledger.hold(payment, payment.due_cents)


def _record_loss(payment: Payment, if_owed: PaymentState, problem: str | None = None) -> None:
    payment.lapsed_at = time.time()
    if payment.state is PaymentState.REJECTING:
        payment.move(PaymentState.VOID)
    elif earnings.is_earned(payment):
        payment.move(if_owed, problem)
    else:
        earnings.record_lapse(payment)


def _close_place(payment: Payment) -> None:
    """Its task goes back to the pool. Its person may yet come back and finish."""
    if payment.submission:
        places.close(payment.submission, PlaceState.AWAY)
    earnings.catch_up(payment.launch)


def _what_is_missing(payment: Payment) -> str:
    if payment.submission is None:
        return "Submitted on the platform without ever opening the study."
    done, size = payment.submission.done, payment.submission.size
    return f"Submitted on the platform after {done} of {size} tasks."


def _mark_filled(launch: Launch, decided: Counter[str]) -> None:
    """A posting whose places are all decided need not be asked about again."""
    for posting in launch.postings:
        decided[posting.id] -= posting.places
    for offer in launch.offers:
        if offer.posting_id and not offer.filled:
            offer.filled = decided[offer.posting_id] >= 0
