"""Tries a real Prolific workspace with the calls that a launch makes, short of publishing."""

import secrets
from collections.abc import Callable
from typing import NamedTuple

import click

from collector.core.amounts import money
from collector.recruiters.base import Declined, PlatformError, Terms
from collector.recruiters.prolific.client import Prolific
from collector.recruiters.prolific.settings import ProlificSettings
from trainer.commands.common import json_option, print_json
from trainer.errors import InputError, reading

TITLE = "Facetalk's check: do not publish"
PAY_CENTS, MINUTES = 1000, 10  # enough pay to show the fee to a tenth of a percent
UNREADABLE = (LookupError, TypeError, ValueError, AttributeError)


class Step(NamedTuple):
    name: str
    ok: bool
    detail: str


@click.command("check-prolific")
@click.option("--project", required=True, help="The id of the project that will hold studies.")
@click.option("--currency", type=click.Choice(["USD", "GBP"]), help="The currency that you expect.")
@click.option("--filter-set", default="", help="The id of saved screeners to put on the draft.")
@click.option("--signed-urls", is_flag=True, help="Ask for signed arrivals on the draft.")
@json_option
def check_prolific(currency: str | None, as_json: bool, **choices: str | bool) -> None:
    """Try PROLIFIC_TOKEN on a workspace. Nothing is published and nothing is spent."""
    with reading("check-prolific"):
        settings = ProlificSettings.model_validate(choices)
    steps = check_workspace(settings, currency)
    failed = [step for step in steps if not step.ok]
    if as_json:
        print_json({"ok": not failed, "steps": [step._asdict() for step in steps]})
    else:
        for step in steps:
            click.echo(f"{step.name:<8}  {'ok' if step.ok else 'FAILED':<6}  {step.detail}")
    if failed:
        raise InputError(f"The check failed at: {', '.join(step.name for step in failed)}.")


def check_workspace(settings: ProlificSettings, currency: str | None) -> list[Step]:
    """Each step's outcome, up to the first that fails. A draft is deleted in any case."""
    trial, steps = _Trial(settings, currency), list[Step]()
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

    def __init__(self, settings: ProlificSettings, currency: str | None) -> None:
        terms = Terms(
            title=TITLE,
            description="A draft that is deleted at once.",
            currency=currency or "",
            pay_cents=PAY_CENTS,
            bonus_cents=0,
            minutes=MINUTES,
            entry_url="https://study.example.org/arrive/check",
            completion_code=secrets.token_hex(4).upper(),
            audience=settings.model_dump(),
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
