"""Commands that fetch public data."""

import os
import sys
from pathlib import Path

import click

from trainer.commands.common import PATH, json_option, report
from trainer.common.progress import progress_bars
from trainer.data.downloads.grouplens import download_release
from trainer.data.downloads.omdb import download_records, films_of

RELEASES = (
    "ml-100k",
    "ml-1m",
    "ml-10m",
    "ml-20m",
    "ml-25m",
    "ml-32m",
    "ml-latest-small",
    "ml-latest",
)
KEY_VARIABLE = "OMDB_API_KEY"


@click.group()
def download() -> None:
    """Fetch MovieLens, and OMDb's records of its films."""


@download.command()
@click.argument("release", type=click.Choice(RELEASES), default="ml-1m", metavar="[RELEASE]")
@click.option("--out", type=PATH, default=".", help="The folder to put the zip in.")
@click.option(
    "--url",
    default="https://files.grouplens.org/datasets/movielens",
    help="Where the releases and their .md5 files are.",
)
@json_option
def movielens(release: str, out: Path, url: str, as_json: bool) -> None:
    """Fetch a MovieLens release and verify its checksum.

    RELEASE is ml-1m (the default), ml-100k, ml-10m, ml-20m, ml-25m, ml-32m, ml-latest-small or
    ml-latest. GroupLens' terms of use are in the zip's README.
    """
    with progress_bars() as progress:
        archive = download_release(release, out, url, progress)
    report({"file": str(archive), "bytes": archive.stat().st_size}, as_json)


@download.command()
@click.argument("release", type=PATH)
@click.option("--out", type=PATH, required=True, help="The JSON lines file to add records to.")
@click.option("--links", type=PATH, help="A links.csv, for a release that has none of its own.")
@click.option(
    "--daily-limit",
    type=click.IntRange(min=1),
    default=1000,
    help="The requests that your key allows in 24 hours.",
)
@click.option("--url", default="https://www.omdbapi.com/", help="OMDb's address.")
@json_option
def omdb(
    release: Path, out: Path, links: Path | None, daily_limit: int, url: str, as_json: bool
) -> None:
    """Fetch OMDb's records for a MovieLens folder or zip, going on from the last run.

    Your OMDb key is read from OMDB_API_KEY, or else asked for. It is never stored.
    """
    key = os.environ.get(KEY_VARIABLE, "")
    if not key and not sys.stdin.isatty():
        raise click.ClickException(f"set {KEY_VARIABLE} to your key from omdbapi.com/apikey.aspx")
    key = key or click.prompt("OMDb key", hide_input=True, err=True)
    films = films_of(release, links)
    with progress_bars() as progress:
        tally = download_records(films, out, key.strip(), url, daily_limit, progress)
    report(vars(tally), as_json)
    if tally.remaining:
        click.echo("The daily limit is reached. Run the same command tomorrow to go on.", err=True)
