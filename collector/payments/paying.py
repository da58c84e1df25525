"""Approves, rejects and sends bonuses, so that a kill at any point neither repeats nor loses one.

An approval can be repeated, and the next sync finds one that was not recorded. A bonus cannot be
repeated: the attempt is committed first, and from then on only the platform's own list of bonuses,
or a researcher, can say what became of it.
"""

import random
import time
from dataclasses import replace

from collector.core.database import db
from collector.models.payments import Payment, PaymentState
from collector.payments import earnings, ledger, syncing
from collector.payments.attempts import attempt_each
from collector.payments.listing import Listing
from collector.payments.locking import changing
from collector.recruiters.base import (
    Arrival,
    OutcomeUnknown,
    Platform,
    PlatformError,
    Standing,
    Submission,
)

DOUBT_SECONDS = 3600  # a bonus takes minutes to appear; after this long a researcher is asked
UNKNOWN = (
    "A bonus was sent, but the platform does not list it. "
    "Look for it there before you send it again."
)
MAYBE_PAID = (
    "The platform lists a bonus, which may have been sent after the backup that this was restored "
    "from. Look at it there before you send another."
)
UNCLEAR = "The platform gives this submission no status that Facetalk knows. Look at it there."
SUBMITTED_AGAIN = (
    "They have submitted on the platform since being paid, and it approves submissions by itself "
    "in the end. Ask them to return it."
)


def pay(payments: list[Payment], listing: Listing, platform: Platform) -> None:
    """Do what is due for each payment, and note on it whatever goes wrong."""
    # Those that failed before come last, and take turns.
    queue = sorted(payments, key=lambda payment: random.random() if payment.failure else -1)
    outcomes = attempt_each(queue, lambda payment: _settle(payment, listing, platform))
    for payment, failure in outcomes.items():
        if failure != payment.failure:
            with changing(payment.launch, payment):
                payment.failure = failure


def _settle(payment: Payment, listing: Listing, platform: Platform) -> None:
    row = listing.row_of(payment)
    unclear = UNCLEAR if row and row.standing is Standing.UNCLEAR else listing.hides(payment)
    if unclear and payment.due_cents:
        raise PlatformError(unclear)
    if row and row.standing is Standing.SUBMITTED and not payment.approved:
        _review(payment, row, platform)
    is_due = payment.state is PaymentState.BONUS_DUE and not payment.in_review
    is_under_way = is_due or payment.state is PaymentState.SENDING
    if is_under_way and _reconcile(payment, platform) and _send(payment, platform):
        _reconcile(payment, platform)


def _review(payment: Payment, row: Submission, platform: Platform) -> None:
    db.session.refresh(payment)  # a researcher may just have decided
    if payment.state is PaymentState.OWED:
        # Someone who has come back may yet earn their bonus.
        if not (payment.in_review or syncing.is_at_work(payment)):
            platform.approve(payment.reference)
            syncing.observe(payment, replace(row, standing=Standing.APPROVED))
    elif payment.state is PaymentState.REJECTING and payment.rejection:
        platform.reject(payment.reference, **payment.rejection)
        syncing.observe(payment, replace(row, standing=Standing.REJECTED))
    elif payment.paid_cents and not (payment.approved or row.return_requested):
        raise PlatformError(SUBMITTED_AGAIN)


def _reconcile(payment: Payment, platform: Platform) -> bool:
    """Record the bonus if the platform has paid it. Says whether it has yet to be sent."""
    if _is_in_doubt(payment):  # said first, in case the list can never be had
        with changing(payment.launch, payment):
            payment.concern = UNKNOWN if _is_in_doubt(payment) else payment.concern
    paid = platform.bonuses(payment.reference)
    with changing(payment.launch, payment):
        if payment.state in (PaymentState.BONUS_DUE, PaymentState.SENDING):
            count = paid.count(payment.due_cents)
            if payment.bonuses_before is None and payment.restored_at and paid:
                _account_for(payment, count)
            elif payment.bonuses_before is None:
                payment.bonuses_before = count
            elif count > payment.bonuses_before:
                earnings.record_bonus(payment)
    has_waited = time.time() > (payment.restored_at or 0) + DOUBT_SECONDS
    is_checked = payment.bonuses_before is not None
    return payment.state is PaymentState.BONUS_DUE and has_waited and is_checked


def _is_in_doubt(payment: Payment) -> bool:
    is_late = time.time() > payment.changed_at + DOUBT_SECONDS
    return payment.state is PaymentState.SENDING and is_late and not payment.concern


def _account_for(payment: Payment, count: int) -> None:
    """A restored payment has bonuses on the platform, `count` of them of the amount due."""
    cents = max(payment.held_cents, payment.due_cents)
    if not ledger.hold(payment, cents):
        payment.concern = ledger.shortfall(payment, cents)
    elif count:
        earnings.record_bonus(payment)
    else:
        payment.bonuses_before = 0
        payment.move(PaymentState.SENDING, MAYBE_PAID)


def _send(payment: Payment, platform: Platform) -> bool:
    launch, cents = payment.launch, payment.due_cents
    bonus = platform.prepare_bonus(Arrival(payment.payee, payment.reference), cents, payment.token)
    if not payment.approved:
        # This bonus stands in for an approval, and the researcher may have acted since the listing.
        row = platform.submission(payment.reference)
        syncing.observe(payment, row)
        if row.standing is not Standing.GIVEN_UP:
            return False
    with changing(launch, payment):
        ours = payment.state is PaymentState.BONUS_DUE and payment.due_cents == cents
        if ours and ledger.hold(payment, cents + bonus.fee_cents):
            payment.move(PaymentState.SENDING)
        elif ours:
            payment.concern = ledger.shortfall(payment, cents + bonus.fee_cents)
    if not ours or payment.state is not PaymentState.SENDING:
        return False
    try:
        bonus.send()
    except OutcomeUnknown:
        raise
    except PlatformError:
        with changing(launch, payment):
            if payment.state is PaymentState.SENDING:
                payment.move(PaymentState.BONUS_DUE)
        raise
    return True
