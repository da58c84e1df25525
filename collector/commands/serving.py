"""Commands that run the app."""

import gc
from pathlib import Path

import click

from collector import accounts, chores
from collector.app import create_app
from collector.commands.common import home_option, open_app
from collector.core.chores import Chore
from collector.core.database import db, reporting_failures
from collector.demo import prepare, scripted
from collector.web import server
from trainer.commands.common import PATH

PORT = click.IntRange(0, 65535)


@click.command()
@home_option
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", type=PORT, default=8000, help="0 takes any free port.")
@click.option("--processes", type=click.IntRange(min=1), default=2, help="Serving processes.")
def serve(home: Path, host: str, port: int, processes: int) -> None:
    """Run the app, with its background work. DATABASE_URL selects PostgreSQL."""
    gc.disable()  # for a quicker start; `server.serve` resumes it
    listener, address = server.listen(host, port)
    app = open_app(home)
    with app.app_context(), reporting_failures():
        password = accounts.create_first_account()
        db.session.commit()
    if password:
        click.echo(f"Log in as {accounts.FIRST_ACCOUNT} with the password {password}", err=True)
        click.echo("It is shown only once; `account password` makes a new one.", err=True)
    click.echo(f"Facetalk is at {address}")
    server.serve(app, listener, processes, chores.CHORES)


@click.command()
@click.option("--home", type=PATH, default="facetalk-demo", help="Where the demo keeps its files.")
@click.option("--port", type=PORT, default=0, help="0 takes any free port.")
def demo(home: Path, port: int) -> None:
    """Try the whole loop alone, on a sample catalog with scripted workers."""
    listener, address = server.listen("127.0.0.1", port)
    app = create_app(home)  # never DATABASE_URL: that one holds real data
    app.config["DEMO"] = True
    with app.app_context():
        entrance = prepare.prepare_demo()
    click.echo("The demo is ready. Open this address; Ctrl+C stops it.", err=True)
    click.echo(address + entrance)
    server.serve(app, listener, 1, [*chores.CHORES, Chore(scripted.keep_company, 1)])
