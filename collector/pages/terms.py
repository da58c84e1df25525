"""What a worker is told of their work and their pay: before consenting, and before stopping."""

import hashlib
import time
from functools import lru_cache
from typing import NamedTuple

import sqlalchemy as sa

from collector.core.amounts import money, share
from collector.core.database import db, insert_once
from collector.core.errors import Refused
from collector.models.campaigns import Campaign
from collector.models.payments import Launch, Payment
from collector.models.workers import ConsentForm, PlaceState, Submission
from collector.payments.earnings import pay_so_far
from collector.tasks.places import earns_full_pay
from collector.work.registry import kind_of
from trainer.common.wording import counted

PLACES_REMEMBERED = 10_000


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


def of_launch(launch: Launch) -> dict[str, str]:
    """The terms of a whole bundle."""
    offer = launch.terms
    deal = Deal(offer.pay_cents, offer.bonus_cents, offer.currency, launch.by_hand)
    return _terms(launch.campaign, launch.campaign.bundle_size, deal)


def of_place(submission: Submission) -> dict[str, str]:
    return _terms(submission.campaign, submission.size, deal_of(submission))


def consent_form(submission: Submission) -> ConsentForm:
    """The exact words that the worker sees, with which their consent is stored."""
    lines = [f"{label}: {text}" for label, text in of_place(submission).items()]
    text = "\n".join([*lines, "", submission.campaign.consent])
    return ConsentForm(version=hashlib.sha256(text.encode()).hexdigest()[:12], text=text)


def record_consent(submission: Submission, version_seen: str) -> None:
    form = consent_form(submission)
    if version_seen != form.version:
        raise Refused("These terms changed while the page was open. Please read them again.")
    insert_once(ConsentForm, version=form.version, text=form.text)
    submission.consent_version, submission.consented_at = form.version, time.time()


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
    kind = kind_of(campaign)
    told = {"Work": kind.in_words(size)}
    if deal and campaign.launch:
        minutes = share(campaign.launch.terms.minutes, size, campaign.bundle_size)
        pay, bonus = (money(cents, deal.currency) for cents in (deal.pay_cents, deal.bonus_cents))
        early = (
            f". If you stop early{kind.when_waiting}, a share for what you have sent"
            * deal.in_shares
        )
        if deal.pay_cents < campaign.launch.terms.pay_cents:
            told["Work"] += ". It is less work than the invitation named, at the same rate"
        told["Time"] = f"About {counted(minutes, 'minute')}"
        told["Pay"] = (
            f"{pay}, even if the tasks run out first{early}" if deal.pay_cents else "Unpaid"
        )
        if deal.pay_cents or deal.bonus_cents:
            told["Bonus"] = f"{bonus} {kind.bonus_rule(size)}" if deal.bonus_cents else "None"
    return told | {"Contact": campaign.contact}
