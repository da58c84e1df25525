"""The only code that changes what a launch has reserved and spent.

A place is reserved, at the most that it can cost, before anyone is offered it. Paying turns the
reservation into spending and frees the rest. Callers hold the launch's lock.
"""

from sqlalchemy import func, select

from collector.database import db
from collector.models.payments import Launch, LedgerEntry, Payment, PaymentState
from collector.payments.amounts import money


def places_in(launch: Launch, states: tuple[PaymentState, ...]) -> int:
    count = select(func.count()).where(Payment.launch_id == launch.id, Payment.state.in_(states))
    return db.session.execute(count).scalar_one()


def reserve_places(launch: Launch, wanted: int) -> int:
    """Reserve as many of the places wanted as the budget allows, and say how many."""
    cost = launch.place_cents
    # Finished work that has lost its place is first in line for whatever is free.
    unheld = func.sum(Payment.pay_cents + Payment.bonus_cents - Payment.paid_cents)
    placeless = Payment.state.in_([PaymentState.STRANDED, PaymentState.BONUS_DUE])
    debts = select(unheld).where(Payment.launch_id == launch.id, placeless, Payment.held_cents == 0)
    free = launch.free_cents - (db.session.scalar(debts) or 0)
    count = max(0, min(wanted, free // cost) if cost else wanted)
    launch.places += count
    _enter(launch, None, f"Places reserved: {count}", reserved=count * cost)
    return count


def release_places(launch: Launch, count: int) -> None:
    count = max(0, min(count, launch.places))
    launch.places -= count
    _enter(launch, None, f"Places closed: {count}", reserved=-count * launch.place_cents)


def hold(payment: Payment, cents: int) -> bool:
    """Set aside `cents` in all for a payment that has no place, if the budget allows."""
    extra = cents - payment.held_cents
    if extra > max(0, payment.launch.free_cents):
        return False
    payment.held_cents = cents
    _enter(payment.launch, payment, "Held for a payment" if cents else "Hold lifted", extra)
    return True


def shortfall(payment: Payment, cents: int) -> str:
    """Why `cents` could not be held."""
    launch = payment.launch
    short = money(cents - payment.held_cents - launch.free_cents, launch.terms.currency)
    return f"The budget is {short} short of paying this. Raise the budget."


def spend(payment: Payment, note: str, paid: int, fee: int) -> None:
    """Record money that has gone, and lift whatever was held for it."""
    _enter(payment.launch, payment, note, -payment.held_cents, paid, fee)
    payment.held_cents = 0
    payment.paid_cents += paid
    payment.fee_cents += fee


def _enter(
    launch: Launch, payment: Payment | None, note: str, reserved: int, paid: int = 0, fee: int = 0
) -> None:
    if reserved or paid or fee:
        launch.reserved_cents += reserved
        launch.spent_cents += paid + fee
        db.session.add(
            LedgerEntry(
                launch_id=launch.id,
                payment_id=payment.id if payment else None,
                note=note,
                reserved_cents=reserved,
                paid_cents=paid,
                fee_cents=fee,
            )
        )
