"""The only code that changes what a launch has reserved and spent.

A place is reserved, at the most that it can cost, before anyone is offered it. Paying turns the
reservation into spending and frees the rest. The budget limits what is reserved, for people who
may never come too; the quote limits what is promised to those who do. Callers hold the launch's
lock.
"""

from sqlalchemy import case, func, select

from collector.core.amounts import money
from collector.core.database import db
from collector.models.payments import IN_PLACE, SETTLED, Launch, LedgerEntry, Payment, PaymentState


def places_in(launch: Launch, states: tuple[PaymentState, ...]) -> int:
    count = select(func.count()).where(Payment.launch_id == launch.id, Payment.state.in_(states))
    return db.session.execute(count).scalar_one()


def vacant_places(launch: Launch) -> int:
    """Those that a platform can give to someone. Whoever finishes late is no longer in one."""
    taken = select(func.count()).where(Payment.launch_id == launch.id, Payment.state.in_(IN_PLACE))
    return launch.places - db.session.scalars(taken.where(Payment.lapsed_at.is_(None))).one()


def promised(launch: Launch, without: Payment | None = None) -> int:
    """What is spent, and the most that the people who have come can still cost."""
    unpaid = Payment.full_pay_cents + Payment.full_bonus_cents - Payment.paid_cents
    fees = case((Payment.paid_cents == 0, launch.pay_fee_cents), else_=0) + launch.bonus_fee_cents
    costs = select(
        func.sum(case((Payment.held_cents > 0, Payment.held_cents), else_=unpaid + fees))
    )
    costs = costs.where(
        Payment.launch_id == launch.id,
        Payment.state.not_in([*SETTLED, PaymentState.LAPSED]),
        Payment.id != (without.id if without else 0),
    )
    return launch.spent_cents + (db.session.scalar(costs) or 0)


def unpromised(launch: Launch) -> int:
    """What the quote has left for newcomers."""
    return launch.quote_cents - promised(launch)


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
    """Set aside `cents` in all for a payment, if the budget and the quote allow."""
    extra = cents - payment.held_cents
    if extra > 0 and (extra > payment.launch.free_cents or _beyond_quote(payment, cents) > 0):
        return False
    payment.held_cents = cents
    _enter(payment.launch, payment, "Held for a payment" if extra > 0 else "Hold lifted", extra)
    return True


def agree_to(payment: Payment, cents: int) -> None:
    """A researcher has chosen to pay this, so the quote grows to cover it, up to the budget."""
    launch = payment.launch
    needed = promised(launch, without=payment) + cents
    launch.quote_cents = max(launch.quote_cents, min(needed, launch.budget_cents))


def shortfall(payment: Payment, cents: int) -> str:
    """Why `cents` could not be held."""
    launch, currency = payment.launch, payment.launch.terms.currency
    if (short := cents - payment.held_cents - launch.free_cents) > 0:
        return f"The budget is {money(short, currency)} short of paying this. Raise the budget."
    beyond = money(_beyond_quote(payment, cents), currency)
    return f"Paying this would pass the quote by {beyond}. Set the budget to agree to more."


def _beyond_quote(payment: Payment, cents: int) -> int:
    """A promise that has been made is kept, even where a platform has since charged more."""
    launch = payment.launch
    return promised(launch, without=payment) + cents - max(launch.quote_cents, promised(launch))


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
