"""Commands that make and describe datasets."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from trainer.commands.common import PATH, json_option, report, seed_option
from trainer.common.storage import check_replaceable
from trainer.data.dataset import KIND, load_dataset
from trainer.data.importing import Source, import_source
from trainer.data.readers.attributes import read_attributes
from trainer.data.readers.movielens import read_movielens
from trainer.data.readers.sample import generate_sample
from trainer.data.readers.table import TableOptions, read_tables
from trainer.data.readers.yelp import Preset, read_yelp
from trainer.data.spec import Kind

out_option = click.option("--out", type=PATH, required=True, help="The dataset folder to write.")


def min_ratings_option(default: int) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        "--min-ratings",
        type=click.IntRange(min=0),
        default=default,
        help="Keep users and items with at least this many ratings.",
    )


def _store(
    read: Callable[[], Source], out: Path, as_json: bool, min_ratings: int = 0, seed: int = 0
) -> None:
    check_replaceable(out, KIND)  # before the reading, which can take minutes
    report(import_source(read(), out, min_ratings, seed).describe(), as_json)


@click.group("import")
def import_group() -> None:
    """Turn a catalog and its ratings into a dataset."""


@import_group.command()
@click.argument("path", type=PATH)
@click.option("--omdb", type=PATH, help="OMDb records as JSON lines, for 13 more facets.")
@click.option("--links", type=PATH, help="A links.csv that joins the records to the films.")
@min_ratings_option(5)
@out_option
@seed_option
@json_option
def movielens(path: Path, omdb: Path | None, links: Path | None, **storing: Any) -> None:
    """Import any MovieLens release, as a folder or a zip."""
    _store(lambda: read_movielens(path, omdb, links), **storing)


@import_group.command()
@click.argument("folder", type=PATH)
@click.option(
    "--preset",
    type=click.Choice(["all", "chapter-4"]),
    default="all",
    help="All 23 facets, or chapter 4's category, state, city, price and rating.",
)
@min_ratings_option(5)
@out_option
@seed_option
@json_option
def yelp(folder: Path, preset: Preset, **storing: Any) -> None:
    """Import the Yelp Open Dataset's restaurants, food, bars and nightlife."""
    _store(lambda: read_yelp(folder, preset), **storing)


def _kinds(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, Kind]:
    pairs = (setting.rpartition("=") for setting in given)
    try:
        return {column: Kind(kind.strip().lower()) for column, _, kind in pairs}
    except ValueError as error:
        raise click.BadParameter(f"write COLUMN=KIND, with one of {', '.join(Kind)}") from error


def _bins(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, list[float]]:
    bins = {}
    for column, _sign, bounds in (setting.rpartition("=") for setting in given):
        try:
            bins[column] = [float(bound) for bound in bounds.split(",")]
            if bins[column] != sorted(filter(math.isfinite, bins[column])):
                raise ValueError(bounds)
        except ValueError as error:
            raise click.BadParameter("write rising bounds, as in price=10,20,50") from error
    return bins


@import_group.command()
@click.option("--items", type=PATH, required=True, help="A row an item: an id, a title, facets.")
@click.option("--ratings", type=PATH, required=True, help="A user, an item and maybe a rating.")
@click.option("--id-column", metavar="COLUMN", help="The items' ids.")
@click.option("--title-column", metavar="COLUMN", help="The items' titles.")
@click.option("--user-column", metavar="COLUMN", help="In the ratings, who rated.")
@click.option("--item-column", metavar="COLUMN", help="In the ratings, the item's id.")
@click.option("--rating-column", metavar="COLUMN", help="In the ratings, the rating.")
@click.option(
    "--top-rating", type=click.FloatRange(0, 1e9, min_open=True), help="The best possible rating."
)
@click.option("--item-name", metavar="WORD", help='What an item is called, such as "book".')
@click.option(
    "--kind",
    "kinds",
    metavar="COLUMN=KIND",
    multiple=True,
    callback=_kinds,
    help=f"Read a column as one of: {', '.join(Kind)}. Repeatable.",
)
@click.option(
    "--bins",
    metavar="COLUMN=10,20,50",
    multiple=True,
    callback=_bins,
    help="Cut a column's numbers at these bounds. Repeatable.",
)
@click.option("--ignore", metavar="COLUMN", multiple=True, help="Leave a column out. Repeatable.")
@click.option("--facets", type=PATH, help="A facets.toml that lists the facets to use.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The mark before decimals.")
@click.option("--min-items", type=click.IntRange(min=1), help="Drop values that fewer items have.")
@min_ratings_option(0)
@out_option
@seed_option
@json_option
def table(
    items: Path, ratings: Path, min_ratings: int, out: Path, seed: int, as_json: bool, **chosen: Any
) -> None:
    """Import your own tables: CSV, TSV, Excel, Parquet or JSON lines.

    Columns' roles, kinds and bins are inferred and printed. Options override them.
    """

    def read() -> Source:
        options = TableOptions(**chosen)
        return read_tables(items, ratings, options, lambda line: click.echo(line, err=True))

    _store(read, out, as_json, min_ratings, seed)


@import_group.command()
@click.argument("folder", type=PATH)
@out_option
@json_option
def attributes(folder: Path, **storing: Any) -> None:
    """Import a multi-round benchmark, such as LastFM, with its fixed splits.

    FOLDER holds item_attributes.csv, train.csv, valid.csv and test.csv.
    """
    _store(lambda: read_attributes(folder), **storing)


@import_group.command()
@click.option("--items", type=click.IntRange(min=10), default=1500, help="How many restaurants.")
@click.option("--users", type=click.IntRange(min=1), help="How many diners.  [default: --items]")
@out_option
@seed_option
@json_option
def sample(items: int, users: int | None, **storing: Any) -> None:
    """Generate a synthetic restaurant catalog with ratings."""
    _store(lambda: generate_sample(items, users, storing["seed"]), **storing)


@click.command()
@click.argument("dataset", type=PATH)
@json_option
def describe(dataset: Path, as_json: bool) -> None:
    """Report a dataset's size and facets."""
    report(load_dataset(dataset).describe(), as_json)
