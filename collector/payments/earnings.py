"""What a place earns, and the ways in which a payment ends. Callers hold the launch's lock.

Pay follows from the work that was sent and never from how its sentences fare. It is read from the
stored place, so there is no moment at which work is finished but its debt could be lost.
"""

import time

from sqlalchemy import select

from collector.core.amounts import rounded_up, share
from collector.core.database import db
from collector.models.payments import Launch, Offer, Payment, PaymentState
from collector.models.workers import PlaceState, Submission, Worker
from collector.payments import ledger, payees
from collector.work.registry import kind_of

SAME_NAME = "This name has earned its pay already. If it is the same person, you may reject this."
RETURN_REQUESTED = "You asked them to return this, so it is paid only if you approve it."


def open_payment(launch: Launch, worker: Worker, reference: str) -> Payment:
    """A payment that is owed nothing until it is given a place."""
    payment = Payment(
        launch=launch,
        worker=worker,
        payee=worker.external_id,
        reference=reference,
        state=PaymentState.VOID,
        full_pay_cents=launch.terms.pay_cents,
        full_bonus_cents=launch.terms.bonus_cents,
        pay_cents=launch.terms.pay_cents,
    )
    db.session.add(payment)
    db.session.flush()
    return payment


def payment_of(submission: Submission) -> Payment | None:
    own = select(Payment).filter_by(submission_id=submission.id)
    return db.session.scalar(own.execution_options(populate_existing=True))


def is_earned(payment: Payment) -> bool:
    return payment.submission is not None and payment.submission.earned


def has_worked(payment: Payment) -> bool:
    return is_earned(payment) or (payment.submission is not None and payment.submission.worked > 0)


def pay_so_far(submission: Submission, full_pay: int) -> int:
    """The whole pay once it is earned, and until then a share for the work that was sent."""
    part = 1 if submission.earned else min(1, submission.worked / submission.size)
    return rounded_up(full_pay * part)


def bonus_so_far(payment: Payment) -> int:
    """Coming back never loses a bonus that was earned."""
    submission = payment.submission
    if submission is None:
        return 0
    shares = kind_of(submission.campaign).bonus_shares(submission)
    return max(payment.bonus_cents, share(payment.full_bonus_cents, shares, submission.size))


def assess(payment: Payment, in_shares: bool) -> None:
    """Set what is due. A platform's approval pays all or nothing; other ways can pay a share."""
    payment.pay_cents, payment.bonus_cents = payment.full_pay_cents, bonus_so_far(payment)
    if in_shares and payment.submission:
        payment.pay_cents = pay_so_far(payment.submission, payment.full_pay_cents)


def catch_up(launch: Launch) -> None:
    """Turn each place that has closed into a debt, or into nothing owed."""
    by_hand = launch.by_hand
    # Someone who submitted too soon may have finished since.
    too_soon = (Payment.state == PaymentState.UNDECIDED) & ~Payment.return_requested
    closed = (
        select(Payment, Submission)
        .join(Submission)
        .where(Payment.launch_id == launch.id, (Payment.state == PaymentState.WORKING) | too_soon)
        .where(Submission.state != PlaceState.WORKING)
        .execution_options(populate_existing=True)
    )
    # Unfinished work keeps its place on a platform until the platform takes that back.
    closed = closed if by_hand else closed.where(Submission.earned)
    for payment, _ in db.session.execute(closed).all():
        assess(payment, in_shares=by_hand)
        if has_worked(payment):
            record_debt(payment)
        else:
            payment.move(PaymentState.VOID)
        if by_hand:
            _close_by_hand(payment)


def record_debt(payment: Payment) -> None:
    """Its review period starts with the end of the work, and holds however it is then paid."""
    finished_at = payment.submission and payment.submission.finished_at
    payment.approve_at = (finished_at or time.time()) + 3600 * payment.launch.review_hours
    if payment.return_requested:
        payment.move(PaymentState.UNDECIDED, RETURN_REQUESTED)
    else:
        payment.move(PaymentState.OWED)


def _close_by_hand(payment: Payment) -> None:
    ledger.hold(payment, payment.due_cents)  # which frees the part that was not earned
    if payment.due_cents and payees.is_taken(payment):
        payment.concern = SAME_NAME
    elif payment.state is PaymentState.OWED and not payment.due_cents:
        payment.move(PaymentState.PAID)


def record_lapse(payment: Payment) -> None:
    """The platform has taken the place back before it was earned, or at the researcher's wish."""
    assess(payment, in_shares=True)
    ledger.hold(payment, 0)
    if not (has_worked(payment) and payment.submission):
        payment.move(PaymentState.VOID)
        return
    done, size = payment.submission.done, payment.submission.size
    what = f"Lost their place on the platform with {done} of {size} tasks done."
    why = "We keep their work, so you may pay this share."
    payment.move(
        PaymentState.LAPSED, f"{what} {RETURN_REQUESTED if payment.return_requested else why}"
    )


def record_approval(payment: Payment) -> None:
    """The platform has paid the reward. The bonus is due next, unless they have had it already."""
    launch, paid_before = payment.launch, payment.paid_cents
    assess(payment, in_shares=False)
    _use_up_place(payment)
    ledger.spend(payment, "Pay", payment.pay_cents, launch.pay_fee_cents)
    payment.approved, payment.bonuses_before, payment.rejection = True, None, None
    if paid_before or not payment.bonus_cents:
        payment.move(PaymentState.PAID)
        return
    payment.move(PaymentState.BONUS_DUE)
    fee = share(launch.bonus_fee_cents, payment.bonus_cents, launch.terms.bonus_cents)
    ledger.hold(payment, payment.bonus_cents + fee)


def _use_up_place(payment: Payment) -> None:
    """An approved submission fills a place on the platform, even one that had been given up."""
    launch = payment.launch
    if not launch.rules.refills_rejected:
        if payment.state is not PaymentState.REJECTED or payment.lapsed_at:  # or that used it up
            ledger.release_places(launch, 1)
    elif launch.places:
        ledger.release_places(launch, 1)
    else:  # the study now has one more than it was offered, and further places come on top
        posted = select(Offer).filter_by(launch_id=launch.id, posting_id=payment.posting_id)
        db.session.scalars(
            posted.limit(1).execution_options(populate_existing=True)
        ).one().places += 1


def record_bonus(payment: Payment) -> None:
    """The platform has paid all that was due, as a bonus. What was held covers its fee."""
    note = "Bonus" if payment.paid_cents else "Pay, sent as a bonus"
    fee = max(0, payment.held_cents - payment.due_cents)
    ledger.spend(payment, note, payment.due_cents, fee)
    payment.move(PaymentState.PAID)


def record_paid_by_hand(payment: Payment, cents: int) -> None:
    ledger.spend(payment, "Paid by the researcher", cents, 0)
    if payment.due_cents:
        ledger.hold(payment, payment.due_cents)
    else:
        payment.move(PaymentState.PAID)


def record_rejection(payment: Payment, took_place: bool = True) -> None:
    if took_place and not payment.launch.rules.refills_rejected:
        ledger.release_places(payment.launch, 1)
    ledger.hold(payment, 0)
    payment.move(PaymentState.REJECTED)
