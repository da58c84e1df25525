"""What a worker is told of their work and their pay: before consenting, and before stopping."""

from functools import lru_cache
from typing import NamedTuple

import sqlalchemy as sa

from collector.core.amounts import money, share
from collector.core.database import db
from collector.models.campaigns import Campaign, Kind
from collector.models.payments import Launch, Payment
from collector.models.workers import PlaceState, Submission
from collector.payments.earnings import bonus_rule, pay_so_far
from collector.tasks.places import earns_full_pay
from trainer.common.wording import counted

PLACES_REMEMBERED = 10_000
_TASKS = {
    Kind.PARAPHRASE: "Write {} in your own words, after a short practice",
    Kind.VALIDATION: "Check {} that others wrote, after a short practice",
    Kind.STUDY: "Have {} with an assistant, and pick from what it recommends",
}
_UNITS = {Kind.PARAPHRASE: "short dialogue", Kind.VALIDATION: "sentence", Kind.STUDY: "short chat"}


class Deal(NamedTuple):
    """What one place pays."""

    pay_cents: int
    bonus_cents: int
    currency: str
    in_shares: bool  # unfinished work earns a share without anyone's decision


def deal_of(submission: Submission) -> Deal | None:
    return _deal_at(submission.token)


@lru_cache(PLACES_REMEMBERED)  # every task's page reads it, and it is fixed at admission
def _deal_at(token: str) -> Deal | None:
    own = sa.select(Payment).join(Submission).where(Submission.token == token)
    if (payment := db.session.scalar(own)) is None:
        return None
    currency, by_link = payment.launch.terms.currency, payment.launch.by_hand
    return Deal(payment.full_pay_cents, payment.full_bonus_cents, currency, by_link)


def work_in_words(campaign: Campaign, size: int | None = None) -> str:
    size, unit = size or campaign.bundle_size, _UNITS[campaign.kind]
    amount = f"up to {counted(size, unit)}" if size > 1 else f"one {unit}"
    return _TASKS[campaign.kind].format(amount)


def of_launch(launch: Launch) -> dict[str, str]:
    """The terms of a whole bundle."""
    offer = launch.terms
    deal = Deal(offer.pay_cents, offer.bonus_cents, offer.currency, launch.by_hand)
    return _terms(launch.campaign, launch.campaign.bundle_size, deal)


def of_place(submission: Submission) -> dict[str, str]:
    return _terms(submission.campaign, submission.size, deal_of(submission))


def on_stopping(submission: Submission, state: PlaceState) -> str:
    """What they would be paid if their place closed now, in that state."""
    deal = deal_of(submission)
    if deal is None or not deal.pay_cents:
        return ""
    whole = money(deal.pay_cents, deal.currency)
    if earns_full_pay(submission, state):
        return f"You are paid the whole {whole}."
    if not submission.worked:
        return "You have sent nothing yet, so you would not be paid."
    if not deal.in_shares:
        return "You have not finished, so the researcher will decide on your pay."
    so_far = money(pay_so_far(submission, deal.pay_cents), deal.currency)
    return f"You are paid a share for what you have sent: {so_far} of {whole}."


def _terms(campaign: Campaign, size: int, deal: Deal | None) -> dict[str, str]:
    told = {"Work": work_in_words(campaign, size)}
    if deal and campaign.launch:
        minutes = share(campaign.launch.terms.minutes, size, campaign.bundle_size)
        pay, bonus = (money(cents, deal.currency) for cents in (deal.pay_cents, deal.bonus_cents))
        waiting = ", or while more sentences are on their way" * (campaign.kind is Kind.VALIDATION)
        early = f". If you stop early{waiting}, a share for what you have sent" * deal.in_shares
        if deal.pay_cents < campaign.launch.terms.pay_cents:
            told["Work"] += ". It is less work than the invitation named, at the same rate"
        told["Time"] = f"About {counted(minutes, 'minute')}"
        told["Pay"] = (
            f"{pay}, even if the tasks run out first{early}" if deal.pay_cents else "Unpaid"
        )
        if deal.pay_cents or deal.bonus_cents:
            told["Bonus"] = f"{bonus} {bonus_rule(campaign, size)}" if deal.bonus_cents else "None"
    return told | {"Contact": campaign.contact}
