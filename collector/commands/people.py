"""Commands for researchers' accounts and workers' data."""

import click

from collector.commands.common import ACTOR, in_app, in_new_app


@click.group()
def account() -> None:
    """Manage who can log in."""


@account.command()
@click.argument("name")
@in_new_app
def password(name: str) -> None:
    """Print a new password for NAME, creating the account if there is none."""
    from collector import accounts

    click.echo(accounts.issue_password(name))
    accounts.audit(ACTOR, f"issued a password for {name}")


@account.command()
@click.argument("name")
@in_app
def remove(name: str) -> None:
    """Delete an account, and end its sessions."""
    from collector import accounts

    accounts.remove_account(name)
    accounts.audit(ACTOR, f"removed the account {name}")


@click.command()
@click.argument("worker")
@click.confirmation_option(prompt="Erase this worker's sentences and votes for good?")
@in_app
def erase(worker: str) -> None:
    """Erase a worker's data. WORKER is their platform id, invite name or pseudonym."""
    from collector import accounts, erasure

    found = erasure.lookup_worker(worker)
    erasure.erase(found)
    accounts.audit(ACTOR, f"erased {found.pseudonym}")
    click.echo(f"Erased {found.pseudonym}", err=True)


COMMANDS = [account, erase]
