"""Commands that show, decide and export payments."""

from pathlib import Path

import click

from collector.commands.campaigns import campaign_argument, row_id
from collector.commands.common import ACTOR, in_app
from collector.commands.exports import export, write_text
from collector.recruiters.prolific.check import check_prolific
from trainer.commands.common import PATH, json_option, print_json, report
from trainer.errors import InputError, reading

_LISTED = ("payment", "worker", "reference", "state", "paid", "owed", "note")


@click.group()
def payments() -> None:
    """See what workers are owed, and settle it."""


@payments.command("list")
@campaign_argument
@json_option
@in_app
def list_payments(campaign_id: int, as_json: bool) -> None:
    """Show a campaign's budget and each worker's payment."""
    from collector.payments import launching, statements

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


@payments.command()
@in_app
def run() -> None:
    """Sync, pay and recruit once, now. A running `serve` does this on its own."""
    from collector.payments import outbox

    if problems := outbox.run_now():
        raise InputError(" ".join(f"Campaign {key}: {text}" for key, text in problems.items()))


@payments.command()
@click.argument("decision", type=click.Choice(["approve", "reject", "mark-paid", "send-again"]))
@click.argument("payment_ids", metavar="PAYMENT...", nargs=-1, required=True, type=row_id)
@click.option("--reason", default="", help="Why the work is rejected. The worker will read it.")
@click.option("--category", default="", help="Prolific's category of rejection, such as NO_DATA.")
@click.option("--amount", help="What you paid a link worker, if that is not all that is now owed.")
@in_app
def decide(
    decision: str, payment_ids: tuple[int, ...], reason: str, category: str, amount: str | None
) -> None:
    """Approve or reject work, record paying by hand, or send a lost bonus again."""
    from collector.core.amounts import money, parse_cents
    from collector.payments import decisions

    for payment_id in dict.fromkeys(payment_ids):
        payment = decisions.find_payment(payment_id)
        currency, before = payment.launch.terms.currency, payment.paid_cents
        with reading("--amount"):
            cents = parse_cents(amount, currency) if amount else None
        decisions.decide(payment, decisions.Decision(decision), ACTOR, reason, category, cents)
        if paid := payment.paid_cents - before:
            click.echo(f"Payment {payment.id}: {money(paid, currency)} marked as paid", err=True)


payments.add_command(check_prolific)


def _add_export(what: str, summary: str) -> None:
    @export.command(what, help=summary)
    @click.option("--out", type=PATH, required=True, help="The file; its ending is the format.")
    @click.option("--campaign", "campaign_id", type=row_id, help="One campaign instead of all.")
    @in_app
    def command(out: Path, campaign_id: int | None) -> None:
        from collector.payments import launching, statements

        launches = (
            [launching.find_launch(campaign_id)] if campaign_id else statements.real_launches()
        )
        write_text(out, statements.export(what, launches, out.suffix.lower().lstrip(".")))


_add_export("payments", "The payment list, with workers' real ids (.csv or .jsonl).")
_add_export("ledger", "Every amount reserved, freed or spent, in cents (.csv or .jsonl).")

COMMANDS = [payments]
