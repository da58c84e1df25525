"""Tries a real Prolific workspace with the calls that a launch makes, short of publishing."""

import secrets
from collections.abc import Callable
from typing import NamedTuple

from collector.payments.amounts import money
from collector.recruiters.base import Audience, Declined, PlatformError, Terms
from collector.recruiters.prolific import Prolific

TITLE = "Facetalk's check: do not publish"
PAY_CENTS, MINUTES = 1000, 10  # enough pay to show the fee to a tenth of a percent
UNREADABLE = (LookupError, TypeError, ValueError, AttributeError)


class Step(NamedTuple):
    name: str
    ok: bool
    detail: str


def check_workspace(audience: Audience, currency: str | None) -> list[Step]:
    """Each step's outcome, up to the first that fails. A draft is deleted in any case."""
    trial, steps = _Trial(audience, currency), list[Step]()
    try:
        for step in (trial.token, trial.currency, trial.fees, trial.draft):
            steps.append(_run(step))
            if not steps[-1].ok:
                break
    finally:
        if trial.may_have_drafted:
            steps.append(_run(trial.deletion))
    return steps


def _run(step: Callable[[], str]) -> Step:
    try:
        return Step(step.__name__, True, step())
    except PlatformError as error:
        return Step(step.__name__, False, str(error))
    except UNREADABLE as error:
        return Step(step.__name__, False, f"Prolific's answer is not as documented: {error!r}.")


class _Trial:
    """Each public method is a step, which says what it found."""

    def __init__(self, audience: Audience, currency: str | None) -> None:
        terms = Terms(
            title=TITLE,
            description="A draft that is deleted at once.",
            currency=currency or "",
            pay_cents=PAY_CENTS,
            bonus_cents=0,
            minutes=MINUTES,
            entry_url="https://study.example.org/arrive/check",
            completion_code=secrets.token_hex(4).upper(),
            audience=audience,
        )
        self.client, self.name = Prolific(terms), f"facetalk-check-{secrets.token_hex(6)}"
        self.workspace, self.pays_in = "", ""
        self.may_have_drafted = False
        self.study_id: str | None = None

    def token(self) -> str:
        self.workspace = self.client.workspace()
        return f"Prolific accepts it, and the project is in workspace {self.workspace}."

    def currency(self) -> str:
        self.pays_in, funds = self.client.balance(self.workspace)
        expected = self.client.terms.currency
        allowed = [expected] if expected else list(Prolific.rules.minimum_hourly_cents)
        if self.pays_in not in allowed:
            raise Declined(f"The workspace pays in {self.pays_in}, not in {' or '.join(allowed)}.")
        return f"The workspace pays in {self.pays_in}, and holds {money(funds, self.pays_in)}."

    def fees(self) -> str:
        fee = self.client.fee(PAY_CENTS)
        pay, cost = (money(cents, self.pays_in) for cents in (PAY_CENTS, PAY_CENTS + fee))
        if not 0 <= fee < PAY_CENTS:
            raise Declined(f"Prolific prices a reward of {pay} at {cost}, which cannot be right.")
        return f"A reward of {pay} costs {cost}, so fees and any VAT add {fee / PAY_CENTS:.1%}."

    def draft(self) -> str:
        self.may_have_drafted = True
        try:
            self.study_id = self.client.post(self.name, 1, [], again=False)
        except Declined:
            self.may_have_drafted = False
            raise
        study = self.client.study(self.study_id)
        sent = {"status": "UNPUBLISHED", "reward": PAY_CENTS, "total_available_places": 1}
        for name, value in sent.items():
            if study[name] != value:
                raise Declined(f"The draft came back with {name} {study[name]}, not {value}.")
        return f"Study {self.study_id} was made and read back, unpublished."

    def deletion(self) -> str:
        try:
            try:
                return self._delete()
            except PlatformError:
                return self._delete()  # the first may even have worked
        except (PlatformError, *UNREADABLE) as error:
            raise PlatformError(
                f"The draft “{TITLE}” ({self.study_id or self.name}) may still be in the project. "
                f"Delete it on Prolific. {error}"
            ) from error

    def _delete(self) -> str:
        self.study_id = self.study_id or self.client.find_study(self.name)
        if self.study_id is None:
            return "No draft was made."
        self.client.delete_draft(self.study_id)
        return "The draft is deleted. Nothing was published or spent."
