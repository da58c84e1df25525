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
    accounts.audit(ACTOR, f"Issued a password for {name}")


@account.command()
@click.argument("name")
@in_app
def remove(name: str) -> None:
    """Delete an account, and end its sessions."""
    from collector import accounts

    accounts.remove_account(name)
    accounts.audit(ACTOR, f"Removed the account {name}")


@click.command()
@click.argument("worker")
@click.confirmation_option(prompt="Erase this worker's sentences and votes for good?")
@in_app
def erase(worker: str) -> None:
    """Erase a worker's data. WORKER is their platform id, invite name or pseudonym."""
    from collector import accounts, erasure

    found = erasure.lookup_worker(worker)
    erasure.erase(found)
    accounts.audit(ACTOR, f"Erased {found.pseudonym}")
    click.echo(f"Erased {found.pseudonym}", err=True)


@click.command()
@click.argument("worker")
@click.option(
    "--reason", default="no reason given", help="For the audit log; workers never see it."
)
@in_app
def block(worker: str, reason: str) -> None:
    """Give a worker no more tasks, and buy their votes again. What they did is still paid."""
    from collector import accounts, erasure
    from collector.quality import standing

    found = erasure.lookup_worker(worker)
    standing.stop(found, reason or "no reason given")
    accounts.audit(ACTOR, f"Blocked {found.pseudonym}: {reason}")


@click.command()
@click.argument("worker")
@in_app
def reinstate(worker: str) -> None:
    """Let a blocked worker work again, and count their votes again."""
    from collector import accounts, erasure
    from collector.quality import standing

    found = erasure.lookup_worker(worker)
    standing.reinstate(found)
    accounts.audit(ACTOR, f"Reinstated {found.pseudonym}")


COMMANDS = [account, block, reinstate, erase]
