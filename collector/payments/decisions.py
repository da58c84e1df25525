"""What only a researcher may decide about a payment. Each decision goes into the audit log."""

from enum import StrEnum

from collector.accounts import audit
from collector.core.amounts import money, share
from collector.core.database import db
from collector.core.errors import Refused
from collector.models.payments import IN_PLACE, Payment, PaymentState
from collector.payments import earnings, ledger
from collector.payments.locking import lock_launch

LONGEST_REJECTION = 1000  # characters; MTurk takes 1,024


class Decision(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"
    MARK_PAID = "mark-paid"
    SEND_AGAIN = "send-again"


_LEADS_TO = {
    Decision.APPROVE: (PaymentState.OWED, PaymentState.BONUS_DUE, PaymentState.PAID),
    Decision.REJECT: (PaymentState.REJECTING, PaymentState.REJECTED),
    Decision.MARK_PAID: (PaymentState.PAID,),
    Decision.SEND_AGAIN: (PaymentState.BONUS_DUE,),
}


def find_payment(payment_id: int) -> Payment:
    payment = db.session.get(Payment, payment_id)
    if payment is None:
        raise Refused(f"There is no payment {payment_id}.")
    return payment


def choices(payment: Payment) -> list[Decision]:
    by_hand = payment.launch.by_hand
    match payment.state:
        case PaymentState.OWED:
            held_back = [Decision.APPROVE] if payment.approve_at > payment.changed_at else []
            return [*([Decision.MARK_PAID] if by_hand else held_back), Decision.REJECT]
        case PaymentState.UNDECIDED:
            return [Decision.APPROVE, Decision.REJECT]
        case PaymentState.REJECTING:
            return [Decision.APPROVE]
        case PaymentState.LAPSED if payment.launch.rules.pays_lapsed:
            return [Decision.APPROVE, Decision.REJECT]
        case PaymentState.STRANDED | PaymentState.LAPSED:
            return [Decision.MARK_PAID, Decision.REJECT]
        case PaymentState.BONUS_DUE if payment.in_review:
            return [Decision.APPROVE, Decision.REJECT]
        case PaymentState.BONUS_DUE if payment.problem:
            return [Decision.MARK_PAID]
        case PaymentState.SENDING if payment.concern:
            return [Decision.MARK_PAID, Decision.SEND_AGAIN]
    return []


def decide(
    payment: Payment,
    decision: Decision,
    actor: str,
    message: str = "",
    category: str = "",
    cents_seen: int | None = None,
) -> None:
    """`cents_seen` is what the researcher took to be due, before a return perhaps added to it."""
    launch = payment.launch
    lock_launch(launch, payment)
    earnings.catch_up(launch)
    if decision not in choices(payment):
        if payment.state in _LEADS_TO[decision]:
            return  # it was sent twice
        raise Refused(
            f"The person behind payment {payment.id} is at work. Decide once they have finished."
            if payment.state is PaymentState.WORKING
            else f"Payment {payment.id} is {payment.state}, so '{decision}' does not apply."
        )
    cents = payment.due_cents if cents_seen is None else cents_seen
    in_part = decision is Decision.MARK_PAID and launch.by_hand
    if not (0 < cents <= payment.due_cents if in_part else cents == payment.due_cents):
        due = money(payment.due_cents, launch.terms.currency)
        raise Refused(f"Payment {payment.id} now comes to {due}, so nothing was done.")
    amount = money(cents, launch.terms.currency)
    match decision:
        case Decision.APPROVE if payment.state is PaymentState.LAPSED:
            whole = launch.terms.pay_cents + launch.terms.bonus_cents
            with_fee = share(launch.place_cents, payment.due_cents, whole)
            ledger.agree_to(payment, with_fee)
            ledger.hold(payment, with_fee)
            payment.move(PaymentState.BONUS_DUE)
        case Decision.APPROVE if payment.state in IN_PLACE:
            payment.move(PaymentState.OWED)
        case Decision.REJECT:
            _reject(payment, " ".join(message.split()), category)
        case Decision.MARK_PAID:
            _mark_paid(payment, cents)
        case Decision.SEND_AGAIN:
            payment.move(PaymentState.BONUS_DUE)
    payment.approve_at = launch.due_at = 0  # any decision ends the review period
    audit(actor, f"Payment {payment.id} of {amount} in campaign {launch.campaign_id}: {decision}")


def _reject(payment: Payment, message: str, category: str) -> None:
    rules = payment.launch.rules
    if not rules.shortest_rejection <= len(message) <= LONGEST_REJECTION:
        raise Refused(
            f"Give a reason of {rules.shortest_rejection} to {LONGEST_REJECTION:,} characters; "
            f"this one has {len(message):,}."
        )
    if rules.rejection_categories and category not in rules.rejection_categories:
        raise Refused(f"Choose a category: {', '.join(rules.rejection_categories)}.")
    payment.rejection = {"message": message, "category": category}
    if not payment.launch.by_hand and payment.state in IN_PLACE:
        payment.move(PaymentState.REJECTING)
    else:
        earnings.record_rejection(payment, took_place=False)


def _mark_paid(payment: Payment, cents: int) -> None:
    ledger.agree_to(payment, payment.due_cents)
    if payment.state is PaymentState.SENDING:
        earnings.record_bonus(payment)
    elif ledger.hold(payment, payment.due_cents):
        earnings.record_paid_by_hand(payment, cents)
    else:
        raise Refused(ledger.shortfall(payment, payment.due_cents))
