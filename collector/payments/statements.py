"""What was paid and what is owed. Of all exports, only the payment list names workers."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from collector.core.amounts import decimal_text, money
from collector.core.damage.finding import check_rows
from collector.core.database import Json, db
from collector.core.tables import Table, render
from collector.core.text import tidy
from collector.models.campaigns import Campaign, CampaignState
from collector.models.payments import SETTLED, Launch, LedgerEntry, Payment, PaymentState
from collector.payments import admission, earnings, ledger, recruiting
from collector.payments.locking import changing
from collector.payments.payees import name_key
from collector.tasks import places
from trainer.common.wording import counted

PAYMENT_COLUMNS = [
    *("payment", "campaign", "recruiter", "worker", "reference", "state", "currency"),
    *("pay", "bonus", "paid", "owed", "fees", "changed_at", "note"),
]
LEDGER_COLUMNS = [
    *("at", "campaign", "payment", "note", "currency"),
    *("reserved_cents", "paid_cents", "fee_cents"),
]

_DUE = Payment.pay_cents + Payment.bonus_cents - Payment.paid_cents
_OWING = Payment.state.not_in([PaymentState.WORKING, *SETTLED])


@dataclass(frozen=True)
class Summary:
    launch: Launch
    owed_cents: int
    working: int
    problems: int

    @property
    def halted(self) -> str | None:
        """Why work is left that nobody can be recruited for, if money is the cause."""
        launch, cost = self.launch, self.launch.place_cents
        if launch.campaign.state is not CampaignState.OPEN or not cost:
            return None
        if not places.has_spare_work(launch.campaign):
            return None
        by_link = launch.by_hand
        # A platform's places are reserved before they are taken, and a link's as they are.
        vacant = launch.places if by_link else ledger.vacant_places(launch)
        if not admission.has_room(launch):
            limit = "quote" if launch.free_cents + vacant * cost >= cost else "budget"
            return f"The {limit} covers no further whole place, and work is left."
        if launch.free_cents < cost and by_link and vacant:
            unused = counted(vacant, "unused personal link")
            return f"The rest of the budget is held by {unused}, so nobody else can start."
        if launch.free_cents < cost and vacant <= 0:
            return "The budget covers no further place, and work is left."
        return None

    @property
    def paused(self) -> str | None:
        return recruiting.why_paused(self.launch)

    @property
    def figures(self) -> dict[str, str]:
        launch = self.launch
        amounts = {
            "Budget": launch.budget_cents,
            "Quote": launch.quote_cents,
            "Spent": launch.spent_cents,
            "Reserved": launch.reserved_cents,
            "Free": launch.free_cents,
            "Owed": self.owed_cents,
        }
        return {label: money(cents, launch.terms.currency) for label, cents in amounts.items()}


def real_launches() -> list[Launch]:
    real = sa.select(Launch).join(Campaign).where(~Campaign.rehearsal)
    return list(db.session.scalars(real.order_by(Launch.id)))


def bring_up_to_date(launch: Launch) -> None:
    """Count the work that has ended since the outbox's last round, so no server need be running."""
    with changing(launch):
        earnings.catch_up(launch)


def summary(launch: Launch) -> Summary:
    totals = sa.select(
        sa.func.coalesce(sa.func.sum(_DUE).filter(_OWING), 0),
        sa.func.count().filter(Payment.state == PaymentState.WORKING),
        sa.func.count(Payment.problem),
    ).where(Payment.launch_id == launch.id)
    return Summary(launch, *db.session.execute(totals).one())


def payments_of(launch: Launch, search: str = "") -> sa.Select[Payment]:
    """Those that need a researcher come first, then the unpaid, then the newest."""
    real = (Payment.launch_id == launch.id) & (Payment.state != PaymentState.VOID)
    if search := tidy(search):
        # Not in SQL, since SQLite knows the case of ASCII letters only.
        named = sa.select(Payment.id, Payment.payee, Payment.reference).where(real)
        key, rows = name_key(search), db.session.execute(named)
        real &= Payment.id.in_([row.id for row in rows if key in name_key("\0".join(row[1:]))])
    order = Payment.problem.is_(None), ~_OWING, Payment.id.desc()
    return sa.select(Payment).where(real).order_by(*order)


def payment_rows(launches: list[Launch]) -> Iterator[Json]:
    # No pseudonym here: beside the real id, it would undo the other exports' anonymity.
    for launch in launches:
        currency = launch.terms.currency
        for payment in db.session.scalars(payments_of(launch)):
            amounts = (
                *(payment.pay_cents, payment.bonus_cents, payment.paid_cents),
                *(payment.due_cents, payment.fee_cents),
            )
            note = payment.problem or (payment.rejection or {}).get("message")
            cells = (
                *(payment.id, launch.campaign_id, launch.recruiter, payment.payee),
                *(payment.reference, payment.state, currency, *map(decimal_text, amounts)),
                _moment(payment.changed_at),
                " ".join(filter(None, (note, payment.warning))),
            )
            yield dict(zip(PAYMENT_COLUMNS, cells, strict=True))


def ledger_rows(launches: list[Launch]) -> Iterator[Json]:
    for launch in launches:
        currency = launch.terms.currency
        entries = sa.select(LedgerEntry).filter_by(launch_id=launch.id).order_by(LedgerEntry.id)
        for entry in db.session.scalars(entries):
            cells = (
                *(_moment(entry.at), launch.campaign_id, entry.payment_id, entry.note, currency),
                *(entry.reserved_cents, entry.paid_cents, entry.fee_cents),
            )
            yield dict(zip(LEDGER_COLUMNS, cells, strict=True))


def export(what: str, launches: list[Launch], file_format: str) -> Iterator[str]:
    """The "payments" or the "ledger" of these launches, as a file."""
    chosen = [launch.id for launch in launches]
    others = sa.select(Launch.id).where(Launch.id.not_in(chosen))

    def table() -> Table:
        sound = list(
            db.session.scalars(sa.select(Launch).where(Launch.id.in_(chosen)).order_by(Launch.id))
        )
        for launch in sound:
            bring_up_to_date(launch)
        if what == "ledger":
            check_rows(LedgerEntry, LedgerEntry.launch_id.not_in(others))
            return Table(LEDGER_COLUMNS, ledger_rows(sound))
        check_rows(Payment, Payment.launch_id.not_in(others))
        return Table(PAYMENT_COLUMNS, payment_rows(sound))

    return render(table, file_format)


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
