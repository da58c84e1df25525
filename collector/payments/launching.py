"""From a researcher's plan to a confirmed launch, and pausing, resuming and stopping it."""

import ipaddress
import math
import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from flask import current_app
from sqlalchemy import select

from collector.accounts import audit
from collector.core.amounts import money
from collector.core.database import db, lock
from collector.core.errors import Refused
from collector.models.campaigns import Campaign, CampaignState
from collector.models.payments import Launch, new_code
from collector.payments.locking import lock_launch
from collector.payments.plan import Plan
from collector.recruiters.base import PlatformError, Quote, Recruiter, Rules, Terms
from collector.recruiters.registry import RECRUITERS
from collector.work.campaigns import find_campaign
from collector.work.registry import kind_of
from trainer.common.wording import counted

PRIVATE_ENDINGS = (".local", ".localhost", ".localdomain", ".internal", ".lan", ".home.arpa")


@dataclass(frozen=True)
class Estimate:
    """What a plan would cost: all that a researcher sees before confirming it."""

    plan: Plan
    recruiter: Recruiter
    quote: Quote
    public_url: str
    places_needed: int
    spare_places: int | None  # for further votes where two disagree; None if there is no telling

    @property
    def rules(self) -> Rules:
        return self.recruiter.rules

    @property
    def terms(self) -> Terms:
        return self.recruiter.terms

    @property
    def place_cents(self) -> int:
        return self.terms.place_cents(self.quote)

    @property
    def places_afforded(self) -> int:
        afforded = self.plan.budget // self.place_cents if self.place_cents else self.places_needed
        return min(afforded, self.places_needed)

    @property
    def quote_cents(self) -> int:
        """The most that will be spent, unless the researcher agrees to more."""
        if self.spare_places is None or not self.place_cents:
            return self.plan.budget
        afforded = self.plan.budget // self.place_cents
        return min(afforded, self.places_needed + self.spare_places) * self.place_cents

    @property
    def agreement(self) -> str:
        """The figures that a confirmation vouches for, since fees can change in the meantime."""
        return f"{self.terms.currency}-{self.place_cents}-{self.quote_cents}-{self.plan.budget}"

    @property
    def figures(self) -> dict[str, str]:
        def amount(cents: int) -> str:
            return money(cents, self.terms.currency)

        terms, quote, sandbox = self.terms, self.quote, self.recruiter.is_sandbox
        figures = {"Recruiter": self.rules.label + " sandbox (no real money)" * sandbox}
        if not self.place_cents:
            return figures | {"Pay": "None", "People needed": f"{self.places_needed:,}"}
        figures |= {
            "Pay": f"{amount(terms.pay_cents)} for about {counted(terms.minutes, 'minute')}",
            "Hourly pay": f"{amount(terms.hourly_cents)}, before any bonus",
            "Largest bonus": amount(terms.bonus_cents),
            "Fees": amount(quote.pay_fee_cents + quote.bonus_fee_cents),
            "One place": f"{amount(self.place_cents)} at most",
            "Places": f"{self.places_afforded:,} of the {self.places_needed:,} that the work needs",
        }
        if self.spare_places is None:
            figures["Places"] = "As many as the budget covers, since the work is not known yet"
        elif spare := self.quote_cents // self.place_cents - self.places_afforded:
            figures["Spare places"] = f"{spare:,}, used only if votes disagree"
        figures |= {
            "Cost with fees": amount(self.quote_cents),
            "Budget": f"{amount(self.plan.budget)}, never exceeded",
        }
        if quote.funds_cents is not None:
            figures["In the account"] = amount(quote.funds_cents)
        return figures | ({"Public address": self.public_url} if self.public_url else {})

    @property
    def cautions(self) -> list[str]:
        cost, funds = self.quote_cents, self.quote.funds_cents
        whole = money(self.places_needed * self.place_cents, self.terms.currency)
        cautions = {
            f"The budget runs out before the work does. All of it would take {whole}.": (
                self.places_afforded < self.places_needed
            ),
            f"The account holds less than this costs, so {self.rules.label} may not publish it.": (
                funds is not None and funds < cost
            ),
        }
        return [caution for caution, applies in cautions.items() if applies]


def estimate(campaign: Campaign, plan: Plan) -> Estimate:
    """Price a plan, or refuse one that may not be published. Nothing is stored or posted."""
    _check_unlaunched(campaign)
    public_url = current_app.config["PUBLIC_URL"] or ""
    work, size = kind_of(campaign), campaign.bundle_size
    bonus = f" A bonus of {money(plan.bonus, plan.currency)} is paid {work.bonus_rule(size)}."
    terms = Terms(
        title=campaign.name,
        description=(plan.description or f"{work.in_words(size)}.") + bonus * bool(plan.bonus),
        currency=plan.currency,
        pay_cents=plan.pay,
        bonus_cents=plan.bonus,
        minutes=plan.minutes,
        audience=plan.audience,
    )
    recruiter = RECRUITERS[plan.recruiter](terms)
    if campaign.rehearsal and (not recruiter.by_hand or plan.pay or plan.bonus):
        raise Refused("A rehearsal is unpaid, and recruits through links only.")
    _check_pay(terms, recruiter.rules)
    if not recruiter.by_hand:
        if not terms.pay_cents:
            raise Refused(f"Work on {recruiter.rules.label} must be paid.")
        _check_public(public_url, recruiter.rules)
    try:
        quote = recruiter.quote()
    except PlatformError as error:
        raise Refused(str(error)) from error
    if plan.budget < (place := terms.place_cents(quote)):
        raise Refused(
            f"The budget must cover one place, which costs {money(place, plan.currency)}."
        )
    return Estimate(plan, recruiter, quote, public_url, *work.places_needed(campaign))


def confirm(campaign: Campaign, priced: Estimate, actor: str) -> Launch:
    """Store the terms and open the campaign. The outbox then offers its places."""
    lock(campaign)
    _check_unlaunched(campaign)
    plan, key = priced.plan, secrets.token_urlsafe(12)
    entry = {"entry_url": f"{priced.public_url}/arrive/{key}", "completion_code": new_code()}
    launch = Launch(
        campaign=campaign,
        key=key,
        recruiter=plan.recruiter,
        stored_terms=priced.terms.model_dump(mode="json") | entry,
        pay_fee_cents=priced.quote.pay_fee_cents,
        bonus_fee_cents=priced.quote.bonus_fee_cents,
        review_hours=plan.review_hours,
        bundles_per_worker=plan.bundles_per_worker,
        budget_cents=plan.budget,
        quote_cents=priced.quote_cents,
    )
    db.session.add(launch)
    db.session.flush()
    campaign.state = CampaignState.OPEN
    budget = money(plan.budget, plan.currency)
    audit(actor, f"Launched campaign {campaign.id} on {priced.rules.label} with {budget}")
    return launch


def find_launch(campaign_id: int) -> Launch:
    launch = find_campaign(campaign_id).launch
    if launch is None:
        raise Refused(f"Campaign {campaign_id} has not been launched.")
    return launch


def set_state(launch: Launch, state: CampaignState, actor: str) -> None:
    """Pause, resume or stop. Workers who have begun can always finish, and are paid."""
    lock_launch(launch)
    campaign = launch.campaign
    if campaign.state is state:
        return
    if campaign.state is CampaignState.CLOSED:
        raise Refused("This campaign was stopped, which is final. Start a new one.")
    campaign.state, launch.due_at = state, 0
    audit(actor, f"Set campaign {campaign.id} to {state}")


def set_budget(launch: Launch, cents: int, actor: str) -> None:
    """Naming an amount is agreeing to spend it, so it replaces the quote too."""
    lock_launch(launch)
    currency, committed = launch.terms.currency, launch.reserved_cents + launch.spent_cents
    if cents < committed:
        raise Refused(f"{money(committed, currency)} is already spent or reserved.")
    launch.budget_cents, launch.quote_cents, launch.due_at = cents, cents, 0
    audit(actor, f"Set the budget of campaign {launch.campaign_id} to {money(cents, currency)}")


def _check_unlaunched(campaign: Campaign) -> None:
    if db.session.scalar(select(Launch.id).filter_by(campaign_id=campaign.id)):
        raise Refused("This campaign has been launched already, and its terms cannot change.")


def _check_pay(terms: Terms, rules: Rules) -> None:
    minimum = rules.minimum_hourly_cents.get(terms.currency)
    if minimum is None:
        raise Refused(f"{rules.label} pays in {' or '.join(rules.minimum_hourly_cents)} only.")
    if terms.hourly_cents < minimum:
        hourly, floor, least = (
            money(cents, terms.currency)
            for cents in (terms.hourly_cents, minimum, math.ceil(minimum * terms.minutes / 60))
        )
        raise Refused(
            f"That is {hourly} an hour, below the minimum of {floor} on {rules.label}. "
            f"Pay {least} or more for {counted(terms.minutes, 'minute')}."
        )


def _check_public(url: str, rules: Rules) -> None:
    try:
        parts = urlsplit(url)
        plain = parts.scheme == "https" and not (parts.username or parts.query or parts.fragment)
        public = plain and _is_public_host(parts.hostname or "")
    except ValueError:
        public = False
    if not public:
        raise Refused(
            f"Workers from {rules.label} need a public HTTPS address for this app. Set "
            "FACETALK_PUBLIC_URL to one, such as https://study.example.org, and restart."
        )


def _is_public_host(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_global
    except ValueError:
        return "." in host.strip(".") and not host.rstrip(".").endswith(PRIVATE_ENDINGS)
