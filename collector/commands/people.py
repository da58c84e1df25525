"""Commands for researchers' accounts and workers' data."""

import click

from collector import accounts
from collector.commands.common import ACTOR, in_app, in_new_app
from collector.models.workers import Worker
from collector.workers import blocking, erasure, identities


@click.command()
@click.argument("name")
@in_new_app
def password(name: str) -> None:
    """Print a new password for NAME, creating the account if there is none."""
    click.echo(accounts.issue_password(name))
    accounts.audit(ACTOR, f"Issued a password for {name}")


@click.command()
@click.argument("name")
@in_app
def remove(name: str) -> None:
    """Delete an account, and end its sessions."""
    accounts.remove_account(name)
    accounts.audit(ACTOR, f"Removed the account {name}")


@click.command()
@click.argument("worker")
@click.option("--yes", is_flag=True, help="Confirm the action without prompting.")
@in_app
def erase(worker: str, yes: bool) -> None:
    """Erase a person's data.

    WORKER is a platform id, an invited or typed name, a completion code or a pseudonym. Every
    worker who goes by it is erased.
    """
    found = identities.workers_named(worker, erased_too=True)
    if not yes and (present := [each for each in found if not each.erased_at]):
        click.confirm(f"Erase the data of {_listed(present)} for good?", abort=True, err=True)
    others = identities.namesakes(found)
    click.echo(erasure.erase_for_good(found, ACTOR), err=True)
    if others:
        click.echo(f"Not erased, though they go by the same name: {_listed(others)}", err=True)


@click.command()
@click.argument("worker")
@click.option(
    "--reason", default="no reason given", help="For the audit log; workers never see it."
)
@in_app
def block(worker: str, reason: str) -> None:
    """Give a worker no more tasks, and buy their votes again. What they did is still paid."""
    for found in identities.workers_named(worker):
        click.echo(blocking.block(found, reason, ACTOR), err=True)


@click.command()
@click.argument("worker")
@in_app
def reinstate(worker: str) -> None:
    """Let a blocked worker work again, and count their votes again."""
    for found in identities.workers_named(worker):
        click.echo(blocking.reinstate(found, ACTOR), err=True)


def _listed(workers: list[Worker]) -> str:
    return ", ".join(f"{worker.pseudonym} ({worker.platform})" for worker in workers)
