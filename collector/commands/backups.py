"""Commands that back an installation up, and restore it."""

from pathlib import Path

import click

from collector import backups
from collector.commands.common import ACTOR, in_app, in_new_app
from collector.core.damage.finding import Damaged
from collector.core.database import db
from trainer.commands.common import PATH


@click.command()
@click.option("--out", type=PATH, required=True, help="The folder; an earlier backup is replaced.")
@in_app
def backup(out: Path) -> None:
    """Copy the database, datasets and runs to a folder. The server may keep running."""
    damaged = backups.back_up(out)
    click.echo(f"Wrote {out}", err=True)
    if damaged:
        raise Damaged("The backup is whole, and holds the damaged rows as they are.", damaged)


@click.command()
@click.argument("folder", metavar="BACKUP", type=PATH)
@in_new_app
def restore(folder: Path) -> None:
    """Fill a new installation from a backup of either kind of database."""
    paused, damaged, refused = backups.restore(folder, ACTOR)
    db.session.commit()
    click.echo(f"Restored {folder}", err=True)
    for campaign in paused:
        click.echo(
            f"Campaign {campaign} is paused. Before you resume it, look on its platform for places "
            "that were published after the backup.",
            err=True,
        )
    if refused:
        raise Damaged(
            "PostgreSQL cannot hold some rows, so only the backup has them. To keep them, restore "
            "it into SQLite, repair it there, and back that up.",
            [*damaged, *refused],
        )
    if damaged:
        raise Damaged("Every row was restored, and the damaged ones still need repair.", damaged)
