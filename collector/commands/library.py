"""Commands that bring datasets and runs into the app."""

from pathlib import Path

import click

from collector.commands.common import in_new_app
from trainer.commands.common import PATH, json_option, report

name_option = click.option("--name", help="What to call it.  [default: the folder's name]")


@click.group()
def add() -> None:
    """Copy a dataset or a trained run into the app."""


@add.command()
@click.argument("folder", type=PATH)
@name_option
@json_option
@in_new_app
def dataset(folder: Path, name: str | None, as_json: bool) -> None:
    """Add a dataset made by `trainer import`. Under a name in use, it is the newest version."""
    from collector.library import add_dataset

    stored = add_dataset(folder, name or folder.resolve().name)
    report({"name": stored.name, "fingerprint": stored.fingerprint}, as_json)


@add.command()
@click.argument("folder", type=PATH)
@name_option
@json_option
@in_new_app
def run(folder: Path, name: str | None, as_json: bool) -> None:
    """Add a run made by `trainer train`, to chat with it."""
    from collector.library import add_run

    stored = add_run(folder, name or folder.resolve().name)
    report({"name": stored.name, "fingerprint": stored.fingerprint}, as_json)


COMMANDS = [add]
