"""Commands that bring datasets and runs into the app, rename them and delete them."""

from pathlib import Path

import click

from collector import removing
from collector.accounts import audit
from collector.commands.common import ACTOR, in_app, in_new_app
from collector.core.errors import Refused
from collector.library import (
    add_dataset_folder,
    add_run_folder,
    find,
    naming,
    remove_deleted,
)
from collector.library.finding import named
from collector.models.library import Stored, StoredDataset, StoredRun
from trainer.commands.common import PATH, json_option, report

name_option = click.option("--name", help="What to call it.  [default: the folder's name]")


@click.command()
@click.argument("folder", type=PATH)
@name_option
@json_option
@in_new_app
def add_dataset(folder: Path, name: str | None, as_json: bool) -> None:
    """Add a dataset made by `trainer import`. Under a name in use, it is the newest version.

    If the folder's name is that of a different catalog, it gets a number: `movies (2)`.
    """
    _added(add_dataset_folder(folder, name), as_json)


@click.command()
@click.argument("folder", type=PATH)
@name_option
@json_option
@in_new_app
def add_run(folder: Path, name: str | None, as_json: bool) -> None:
    """Add a run made by `trainer train`, to chat with it. A name finds its newest run."""
    run = add_run_folder(folder, name)
    for earlier in named(type(run), run.name)[1:2]:
        click.echo(f"The run that had this name stays, as {earlier.fingerprint}.", err=True)
    _added(run, as_json)


@click.command()
@click.argument("dataset")
@click.argument("name")
@in_app
def rename_dataset(dataset: str, name: str) -> None:
    """Rename DATASET, with all its versions."""
    naming.rename(find(StoredDataset, dataset), name, ACTOR)


@click.command()
@click.argument("run")
@click.argument("name")
@in_app
def rename_run(run: str, name: str) -> None:
    """Rename RUN. A study keeps the names that its agents began with."""
    naming.rename(_only_run(run), name, ACTOR)


@click.command()
@click.argument("dataset")
@click.confirmation_option(prompt="Delete this dataset for good?")
@in_app
def delete_dataset(dataset: str) -> None:
    """Delete all versions of DATASET or, given a fingerprint, that version."""
    stored = find(StoredDataset, dataset)
    deleted = removing.delete_dataset(stored, ACTOR, only_version=dataset == stored.fingerprint)
    remove_deleted()
    click.echo(f"Deleted {deleted}.", err=True)


@click.command()
@click.argument("run")
@click.confirmation_option(prompt="Delete this run, and researchers' chats with it, for good?")
@in_app
def delete_run(run: str) -> None:
    """Delete RUN, and researchers' chats with it."""
    deleted = removing.delete_run(_only_run(run), ACTOR)
    remove_deleted()
    click.echo(f"Deleted {deleted}.", err=True)


def _added(stored: Stored, as_json: bool) -> None:
    audit(ACTOR, f"Added {stored.described}")
    report({"name": stored.name, "fingerprint": stored.fingerprint}, as_json)


def _only_run(key: str) -> StoredRun:
    """Taking the newest of a name would reach another run each time that a command is repeated."""
    run = find(StoredRun, key)
    if key != run.fingerprint and (namesakes := named(StoredRun, key))[1:]:
        listed = ", ".join(each.fingerprint for each in namesakes)
        raise Refused(f"Several runs are called {key!r}. Give one's fingerprint: {listed}.")
    return run
