"""How a command finds its installation."""

import functools
import gc
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from flask import Flask

from collector.app import create_app
from collector.core.damage.finding import Damaged, blame, damage_met, is_unexplained
from collector.core.damage.leaving_out import leaving_out_damage
from collector.core.database import db, reporting_failures
from collector.core.home import DEFAULT_HOME
from trainer.commands.common import PATH, print_json, report
from trainer.errors import InputError

ACTOR = "command line"  # who the audit log says ran a command
OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at Python's 700, garbage takes a quarter of an export

home_option = click.option(
    "--home",
    type=PATH,
    default=DEFAULT_HOME,
    envvar="FACETALK_HOME",
    show_envvar=True,
    help="The folder with the database, datasets and runs.",
)


def report_each(rows: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        print_json(rows)
        return
    for row in rows:
        report(row, as_json)
        click.echo()


def open_app(home: Path) -> Flask:
    return create_app(home, os.environ.get("DATABASE_URL"))


def fail_on_damage() -> None:
    """For a command that has given all that it could."""
    if found := damage_met():
        raise Damaged("Whatever needs a damaged row was left out.", found)


def in_app(
    command: Callable[..., None], creates: bool = False, reads: bool = False
) -> Callable[..., None]:
    """Give a command `--home`, run it in that installation, and commit what it did.

    One that only `reads` does without damaged rows, and then fails with their names.
    """

    @functools.wraps(command)
    def run(home: Path, **arguments: Any) -> None:
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        if not creates and not home.is_dir():
            raise InputError(f"{home}: no such folder; name the installation with --home")
        with open_app(home).app_context(), reporting_failures():
            work = functools.partial(command, **arguments)
            try:
                leaving_out_damage(work) if reads else work()
            except Exception as error:
                if is_unexplained(error):
                    raise blame(error) from error
                raise
            db.session.commit()
            if reads:
                fail_on_damage()

    return home_option(run)


in_new_app = functools.partial(in_app, creates=True)  # for the commands that one begins with
reading_app = functools.partial(in_app, reads=True)
