"""Commands that launch a campaign, steer it, and invite people to it."""

from pathlib import Path
from typing import Any

import click

from collector.commands.common import ACTOR, in_app
from collector.commands.options import Command, campaign_argument, settings_options
from collector.core.amounts import parse_cents
from collector.core.database import db
from collector.models.campaigns import CampaignState
from collector.payments import following, invites, launching, outbox, statements
from collector.recruiters.mturk.batch import Columns
from collector.recruiters.registry import DEFAULT_RECRUITER, RECRUITERS
from collector.work.campaigns import find_campaign
from collector.work.paraphrase.importing import import_batch
from trainer.commands.common import PATH, json_option, print_json, report
from trainer.errors import InputError, reading

_CAUTIONS = " ".join(filter(None, (each.rules.caution for each in RECRUITERS.values())))


def _recruiter_options(command: Command) -> Command:
    for recruiter in reversed(RECRUITERS.values()):
        command = settings_options(recruiter.settings_class, whose=recruiter.rules.label)(command)
    return command


@click.command()
@campaign_argument
@click.option(
    "--recruiter",
    type=click.Choice(list(RECRUITERS)),
    help=f"{_CAUTIONS}  [default: {DEFAULT_RECRUITER}]",
)
@click.option("--currency", type=click.Choice(["USD", "GBP", "EUR"]), help="[default: USD]")
@click.option("--pay", metavar="AMOUNT", help="For one bundle of tasks, such as 2.50.")
@click.option(
    "--bonus", metavar="AMOUNT", help="On top: for a whole bundle, or for all targets of a study."
)
@click.option("--budget", metavar="AMOUNT", help="The most to spend, fees included.")
@click.option("--minutes", type=int, help="How long a bundle takes.  [default: 10]")
@click.option("--description", help="What the platform lists under the title.")
@click.option("--review-hours", type=int, help="Time in which to reject work.  [default: 0]")
@click.option("--bundles-per-worker", type=int, help="On MTurk and personal links.  [default: 1]")
@_recruiter_options
@click.option("--with-validation", is_flag=True, help="Launch its validation too, to follow it.")
@click.option("--validation-pay", metavar="AMOUNT", help="For one bundle of votes.")
@click.option("--validation-budget", metavar="AMOUNT", help="Apart from --budget.")
@click.option("--validation-minutes", type=int, help="For one bundle of votes.  [default: 10]")
@click.option("--dry-run", is_flag=True, help="Only show what it would cost.")
@click.option("--yes", is_flag=True, help="Confirm without being asked.")
@json_option
@in_app
def launch(campaign_id: int, dry_run: bool, yes: bool, as_json: bool, **choices: Any) -> None:
    """Show a campaign's cost, ask for confirmation, and open it. `serve` then recruits."""
    if any(choices[f"validation_{name}"] for name in following.OWN_TERMS):
        choices["with_validation"] = True
    priced = following.price(find_campaign(campaign_id), choices)
    own, *validation = (
        {label.lower().replace(" ", "_"): text for label, text in estimate.figures.items()}
        for _, estimate in priced
    )
    report({**own, "validation": validation[0]} if validation else own, as_json)
    for part, estimate in priced:
        for caution in estimate.cautions:
            click.echo(f"{part.kind.capitalize()}: {caution}", err=True)
    if not dry_run:
        if not yes:
            click.confirm("Launch on these terms?", abort=True, err=True)
        following.confirm(priced, ACTOR)
        click.echo(f"Campaign {campaign_id} is open.", err=True)


def _moving_to(state: CampaignState, summary: str) -> click.Command:
    @click.command(help=summary)
    @campaign_argument
    @in_app
    def command(campaign_id: int) -> None:
        launched = launching.find_launch(campaign_id)
        launching.set_state(launched, state, ACTOR)
        db.session.commit()
        outbox.run_outbox()  # so that the platform hears of it even if no server is running
        db.session.refresh(launched)
        if launched.may_still_recruit or launched.problem:
            raise InputError(
                f"Campaign {campaign_id} is {state} here, but the platform may not know yet. "
                f"{launched.problem or 'The server is telling it.'}"
            )
        click.echo(f"Campaign {campaign_id} is {state}.", err=True)

    return command


pause = _moving_to(CampaignState.PAUSED, "Admit nobody new for now. Those at work can finish.")
resume = _moving_to(CampaignState.OPEN, "Admit workers again after a pause.")
stop = _moving_to(CampaignState.CLOSED, "End recruiting for good. Those at work can finish.")


@click.command()
@campaign_argument
@click.argument("amount")
@in_app
def budget(campaign_id: int, amount: str) -> None:
    """Change a launched campaign's budget, and agree to spend up to that much."""
    launched = launching.find_launch(campaign_id)
    with reading("budget"):
        cents = parse_cents(amount, launched.terms.currency)
    launching.set_budget(launched, cents, ACTOR)
    report(statements.summary(launched).figures, as_json=False)


@click.command()
@campaign_argument
@click.argument("names", nargs=-1)
@json_option
@in_app
def invite(campaign_id: int, names: tuple[str, ...], as_json: bool) -> None:
    """Print a personal link for each name or, with no names, the link for anyone."""
    launched = launching.find_launch(campaign_id)
    made = invites.invite_people(launched, names) if names else [invites.open_invite(launched)]
    if halted := statements.summary(launched).halted:
        click.echo(halted, err=True)
    links = {each.name: invites.invite_url(each) for each in made}
    if as_json:
        return print_json(links)
    return click.echo("\n".join(f"{name}\t{url}" for name, url in links.items()))


@click.command()
@campaign_argument
@click.argument("results", type=PATH)
@click.option("--text", metavar="COLUMN", help="The sentences.  [default: the one Answer column]")
@click.option(
    "--inform",
    metavar="FACET=COLUMN",
    multiple=True,
    help="The value that a sentence states.  [default: each Input column named after a facet]",
)
@click.option(
    "--facet-and-value", nargs=2, metavar="COLUMN COLUMN", help="Where each row names its facet."
)
@click.option("--agent", metavar="COLUMN", help="The question that a sentence answers.")
@click.option("--worker", metavar="COLUMN", default="WorkerId", help="The author's id.")
@json_option
@in_app
def import_mturk(
    campaign_id: int, results: Path, inform: tuple[str, ...], as_json: bool, **names: Any
) -> None:
    """Add the sentences of an old MTurk batch-results file to a campaign, for validation."""
    if malformed := [pair for pair in inform if "=" not in pair]:
        raise InputError(f"--inform {malformed[0]}: write it as FACET=COLUMN")
    columns = Columns(inform=dict(pair.split("=", 1) for pair in inform), **names)
    imported = import_batch(find_campaign(campaign_id), results, columns)
    for row, cause in imported.unusable.items():
        click.echo(f"{results}, row {row}: {cause}", err=True)
    report(vars(imported) | {"unusable": len(imported.unusable)}, as_json)
