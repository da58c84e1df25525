"""What a campaign has really cost, and what its workers really earn in an hour."""

from collections import Counter
from statistics import median

import sqlalchemy as sa

from collector.core.database import db
from collector.models.campaigns import Campaign
from collector.models.payments import Launch, Payment, PaymentState
from collector.models.workers import Submission
from collector.payments import statements

_EARNED = (PaymentState.OWED, PaymentState.BONUS_DUE, PaymentState.SENDING, PaymentState.PAID)


def spend(campaign: Campaign) -> dict[str, int]:
    """Cents spent or owed for it and for its validation, in each currency."""
    cents: Counter[str] = Counter()
    for launch in filter(None, (part.launch for part in campaign.parts)):
        cents[launch.terms.currency] += launch.spent_cents + statements.summary(launch).owed_cents
    return dict(+cents)


def hourly_pay(launch: Launch) -> int | None:
    """In cents, with bonuses: the median over those who sent work, while they were at it."""
    seconds = Submission.finished_at - Submission.arrived_at - Submission.seconds_away
    rates = (
        sa.select((Payment.pay_cents + Payment.bonus_cents) * 3600.0 / seconds)
        .join_from(Payment, Submission)
        .where(Payment.launch_id == launch.id, Payment.state.in_(_EARNED))
        .where(Submission.worked > 0, seconds > 0)
    )
    found = list(map(float, db.session.scalars(rates)))
    return round(median(found)) if found else None
