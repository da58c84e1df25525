"""Commands that show and decide payments."""

import click

from collector.commands.common import ACTOR, in_app
from collector.commands.options import campaign_argument, row_id
from collector.core.amounts import money, parse_cents
from collector.payments import decisions, launching, outbox, statements
from trainer.commands.common import json_option, print_json, report
from trainer.errors import InputError, reading

_LISTED = ("payment", "worker", "reference", "state", "paid", "owed", "note")


@click.command()
@campaign_argument
@json_option
@in_app
def list_payments(campaign_id: int, as_json: bool) -> None:
    """Show a campaign's budget and each worker's payment."""
    launch = launching.find_launch(campaign_id)
    statements.bring_up_to_date(launch)
    summary = statements.summary(launch)
    figures = {label.lower(): text for label, text in summary.figures.items()}
    figures |= {"halted": summary.halted} if summary.halted else {}
    figures |= {"paused": summary.paused} if summary.paused else {}
    rows = list(statements.payment_rows([launch]))
    if as_json:
        return print_json(figures | {"problem": launch.problem, "payments": rows})
    report(figures | ({"problem": launch.problem} if launch.problem else {}), as_json)
    lines = [_LISTED, *([str(row[column]) for column in _LISTED] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in ["", *lines] if rows else []:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())
    return None


@click.command()
@in_app
def run() -> None:
    """Sync, pay and recruit once, now. A running `serve` does this on its own."""
    if problems := outbox.run_now():
        raise InputError(" ".join(f"Campaign {key}: {text}" for key, text in problems.items()))


@click.command()
@click.argument("decision", type=click.Choice(list(map(str, decisions.Decision))))
@click.argument("payment_ids", metavar="PAYMENT...", nargs=-1, required=True, type=row_id)
@click.option("--reason", default="", help="Why the work is rejected. The worker will read it.")
@click.option("--category", default="", help="Prolific's category of rejection, such as NO_DATA.")
@click.option("--amount", help="What you paid a link worker, if that is not all that is now owed.")
@in_app
def decide(
    decision: str, payment_ids: tuple[int, ...], reason: str, category: str, amount: str | None
) -> None:
    """Approve or reject work, record paying by hand, or send a lost bonus again."""
    for payment_id in dict.fromkeys(payment_ids):
        payment = decisions.find_payment(payment_id)
        currency, before = payment.launch.terms.currency, payment.paid_cents
        with reading("--amount"):
            cents = parse_cents(amount, currency) if amount else None
        decisions.decide(payment, decisions.Decision(decision), ACTOR, reason, category, cents)
        if paid := payment.paid_cents - before:
            click.echo(f"Payment {payment.id}: {money(paid, currency)} marked as paid", err=True)
