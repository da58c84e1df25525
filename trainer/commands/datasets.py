"""Commands that make and describe datasets."""

from pathlib import Path

import click

from trainer.commands.common import PATH, json_option, report, seed_option

out_option = click.option("--out", type=PATH, required=True, help="The dataset folder to write.")


@click.group("import")
def import_group() -> None:
    """Turn a catalog and its ratings into a dataset."""


@import_group.command()
@click.option("--items", type=click.IntRange(min=10), default=1500, help="How many restaurants.")
@click.option("--users", type=click.IntRange(min=1), help="How many diners.  [default: --items]")
@out_option
@seed_option
@json_option
def sample(items: int, users: int | None, out: Path, seed: int, as_json: bool) -> None:
    """Generate a synthetic restaurant catalog with ratings."""
    from trainer.data.importing import import_source
    from trainer.data.readers.sample import generate_sample

    report(import_source(generate_sample(items, users, seed), out, seed=seed).describe(), as_json)


@click.command()
@click.argument("dataset", type=PATH)
@json_option
def describe(dataset: Path, as_json: bool) -> None:
    """Report a dataset's size and facets."""
    from trainer.data.dataset import load_dataset

    report(load_dataset(dataset).describe(), as_json)


COMMANDS = [import_group, describe]
