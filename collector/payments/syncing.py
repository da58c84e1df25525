"""Brings payments into line with what the platform says of each submission.

The platform is the authority on what was approved or rejected, so a step that was cut short, or
one that a researcher took on the platform's own site, is found here and recorded once.
"""

import time
from collections import Counter

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from collector.core.database import db
from collector.models.payments import IN_PLACE, Launch, Payment, PaymentState
from collector.models.workers import PlaceState
from collector.payments import earnings, ledger
from collector.payments.listing import Listing, read
from collector.payments.locking import changing
from collector.recruiters.base import Platform, Standing, Submission
from collector.tasks import places
from collector.tasks.submissions import find_worker

GRACE_SECONDS = 600  # after the time allowed, for a platform's lists to catch up
NEVER_SUBMITTED = (
    "Finished here but never submitted on the platform, which therefore cannot pay it. "
    "Pay them another way, then mark it as paid."
)
_UNCLAIMED = (
    *(PaymentState.WORKING, PaymentState.VOID, PaymentState.LAPSED),
    *(PaymentState.STRANDED, PaymentState.BONUS_DUE),
)
_HANDED_IN = (Standing.SUBMITTED, Standing.APPROVED, Standing.REJECTED)


def sync(launch: Launch, platform: Platform) -> tuple[Listing, list[Payment]]:
    """Apply as much of the platform's list as can be read. Returns it, and all the payments."""
    listing = read(launch, platform)
    with changing(launch):
        earnings.catch_up(launch)
        payments = _payments(launch)
        for key, each in listing.rows.items():
            if key not in payments and each.standing in _HANDED_IN:
                stranger = find_worker(launch.recruiter, each.worker_id, launch.campaign.rehearsal)
                payments[key] = earnings.open_payment(launch, stranger, each.id)
            if key in payments:
                payments[key].posting_id = listing.posting_of[each.id]
    final = [Standing.APPROVED, *([] if platform.rules.refills_rejected else [Standing.REJECTED])]
    decided = Counter[str]()
    for payment in payments.values():
        row = listing.row_of(payment)
        if row and _is_news(payment, row):
            observe(payment, row)
        elif row is None and _has_gone(payment, listing):
            with changing(launch, payment):
                lapse(payment)
        if row and row.standing in final and payment.state not in IN_PLACE:
            decided[listing.posting_of[row.id]] += 1
    with changing(launch):
        _mark_filled(launch, decided)
    return listing, list(payments.values())


def observe(payment: Payment, row: Submission) -> None:
    """Record where its submission stands, unless another process has been quicker."""
    with changing(payment.launch, payment):
        if _is_news(payment, row):
            _record(payment, row)


def time_allowed(launch: Launch) -> float:
    return launch.terms.time_allowed.total_seconds() + GRACE_SECONDS


def _payments(launch: Launch) -> dict[tuple[str, str], Payment]:
    own = select(Payment).filter_by(launch_id=launch.id).order_by(Payment.id)
    own = own.options(joinedload(Payment.submission)).execution_options(populate_existing=True)
    return {(payment.reference, payment.payee): payment for payment in db.session.scalars(own)}


def _is_overdue(payment: Payment) -> bool:
    return time.time() > payment.admitted_at + time_allowed(payment.launch)


def _has_gone(payment: Payment, listing: Listing) -> bool:
    """Of one that is not listed: someone else has its id, or its time is over."""
    if payment.state not in IN_PLACE or listing.hides(payment):
        return False
    return payment.reference in listing.posting_of or _is_overdue(payment)


def is_at_work(payment: Payment) -> bool:
    return payment.submission is not None and payment.submission.is_working


def _is_news(payment: Payment, row: Submission) -> bool:
    state = payment.state
    if payment.approved or state is PaymentState.SENDING:
        return False  # a bonus that has left is recorded first
    if row.standing is Standing.APPROVED:
        # Someone approved ahead of time may still earn their bonus, so wait for them.
        return not is_at_work(payment) or _is_overdue(payment)
    if payment.paid_cents:
        return False
    if state is PaymentState.REJECTED:
        # A rejection of work that had no submission to reject must reach one that appears.
        return row.standing is Standing.SUBMITTED and payment.lapsed_at is not None
    newly_asked = row.return_requested and not payment.return_requested
    match row.standing:
        case Standing.SUBMITTED:
            return state in _UNCLAIMED or newly_asked
        case Standing.GIVEN_UP if not (payment.lapsed_at and is_at_work(payment)):  # finishing late
            return state in (*IN_PLACE, PaymentState.STRANDED) or newly_asked
    return row.standing is Standing.REJECTED


def _record(payment: Payment, row: Submission) -> None:
    payment.return_requested |= row.return_requested
    _close_place(payment)
    earnings.assess(payment, in_shares=False)
    if row.standing is Standing.APPROVED:
        earnings.record_approval(payment)
    elif row.standing is Standing.REJECTED:
        earnings.record_rejection(payment)
        payment.lapsed_at = None
    elif row.standing is Standing.SUBMITTED:
        _record_claim(payment)
    else:
        # The platform will not approve a submission that was given up, but it passes on a bonus.
        _record_loss(payment, PaymentState.BONUS_DUE)


def _record_claim(payment: Payment) -> None:
    ledger.hold(payment, 0)  # its place covers it after all
    payment.lapsed_at = None
    if payment.state in (PaymentState.REJECTING, PaymentState.REJECTED):
        payment.move(PaymentState.REJECTING)
    elif earnings.is_earned(payment):
        earnings.record_debt(payment)
    else:
        payment.move(PaymentState.UNDECIDED, _what_is_missing(payment))


def lapse(payment: Payment) -> None:
    """The platform does not list this submission, and it is too late for it to appear."""
    if payment.state in IN_PLACE:
        _close_place(payment)
        _record_loss(payment, PaymentState.STRANDED, NEVER_SUBMITTED)
    if payment.state is PaymentState.STRANDED:
        ledger.hold(payment, payment.due_cents)


def _record_loss(payment: Payment, if_owed: PaymentState, concern: str | None = None) -> None:
    payment.lapsed_at = time.time()
    if payment.state is PaymentState.REJECTING:
        earnings.record_rejection(payment, took_place=False)
    elif earnings.is_earned(payment) and not payment.return_requested:
        payment.move(if_owed, concern)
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
