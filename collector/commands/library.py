"""Commands that bring datasets and runs into the app, rename them and delete them."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from collector.commands.common import ACTOR, in_app, in_new_app
from collector.core.errors import Refused
from trainer.commands.common import PATH, json_option, report

if TYPE_CHECKING:
    from collector.models.library import Stored, StoredRun

name_option = click.option("--name", help="What to call it.  [default: the folder's name]")


@click.group()
def add() -> None:
    """Copy a dataset or a trained run into the app."""


@add.command("dataset")
@click.argument("folder", type=PATH)
@name_option
@json_option
@in_new_app
def add_dataset(folder: Path, name: str | None, as_json: bool) -> None:
    """Add a dataset made by `trainer import`. Under a name in use, it is the newest version.

    If the folder's name is that of a different catalog, it gets a number: `movies (2)`.
    """
    from collector import library

    _added(library.add_dataset_folder(folder, name), as_json)


@add.command("run")
@click.argument("folder", type=PATH)
@name_option
@json_option
@in_new_app
def add_run(folder: Path, name: str | None, as_json: bool) -> None:
    """Add a run made by `trainer train`, to chat with it. A name finds its newest run."""
    from collector.library import add_run_folder, finding

    run = add_run_folder(folder, name)
    for earlier in finding.named(type(run), run.name)[1:2]:
        click.echo(f"The run that had this name stays, as {earlier.fingerprint}.", err=True)
    _added(run, as_json)


@click.group()
def rename() -> None:
    """Give a dataset or a run a name that no other has."""


@rename.command("dataset")
@click.argument("dataset")
@click.argument("name")
@in_app
def rename_dataset(dataset: str, name: str) -> None:
    """Rename DATASET, with all its versions."""
    from collector.library import find, naming
    from collector.models.library import StoredDataset

    naming.rename(find(StoredDataset, dataset), name, ACTOR)


@rename.command("run")
@click.argument("run")
@click.argument("name")
@in_app
def rename_run(run: str, name: str) -> None:
    """Rename RUN. A study keeps the names that its agents began with."""
    from collector.library import naming

    naming.rename(_only_run(run), name, ACTOR)


@click.group()
def delete() -> None:
    """Delete a dataset or a run that no campaign, study or job uses, with its files."""


@delete.command("dataset")
@click.argument("dataset")
@click.confirmation_option(prompt="Delete this dataset for good?")
@in_app
def delete_dataset(dataset: str) -> None:
    """Delete all versions of DATASET or, given a fingerprint, that version."""
    from collector import removing as deleting
    from collector.library import find, remove_deleted
    from collector.models.library import StoredDataset

    stored = find(StoredDataset, dataset)
    deleted = deleting.delete_dataset(stored, ACTOR, only_version=dataset == stored.fingerprint)
    remove_deleted()
    click.echo(f"Deleted {deleted}.", err=True)


@delete.command("run")
@click.argument("run")
@click.confirmation_option(prompt="Delete this run, and researchers' chats with it, for good?")
@in_app
def delete_run(run: str) -> None:
    """Delete RUN, and researchers' chats with it."""
    from collector import removing as deleting
    from collector.library import remove_deleted

    deleted = deleting.delete_run(_only_run(run), ACTOR)
    remove_deleted()
    click.echo(f"Deleted {deleted}.", err=True)


def _added(stored: "Stored", as_json: bool) -> None:
    from collector.accounts import audit

    audit(ACTOR, f"Added {stored.described}")
    report({"name": stored.name, "fingerprint": stored.fingerprint}, as_json)


def _only_run(key: str) -> "StoredRun":
    """Taking the newest of a name would reach another run each time that a command is repeated."""
    from collector.library.finding import find, named
    from collector.models.library import StoredRun

    run = find(StoredRun, key)
    if key != run.fingerprint and (namesakes := named(StoredRun, key))[1:]:
        listed = ", ".join(each.fingerprint for each in namesakes)
        raise Refused(f"Several runs are called {key!r}. Give one's fingerprint: {listed}.")
    return run


COMMANDS = [add, rename, delete]
