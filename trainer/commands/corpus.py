"""The command that simulates a corpus."""

from pathlib import Path

import click

from trainer.commands.common import PATH, json_option, report, seed_option, templates_option
from trainer.common.progress import progress_bars
from trainer.data.dataset import load_dataset
from trainer.language.corpus_files import write_corpus
from trainer.language.schemas import PLAIN, SchemaMix
from trainer.language.templates import read_templates


@click.command()
@click.argument("dataset", type=PATH)
@templates_option
@click.option("--out", type=PATH, required=True, help="The file to write.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["parquet", "text", "jsonl"]),
    help="By default text for .txt and .tsv, labelled turns for .jsonl, and otherwise Parquet.",
)
@click.option(
    "--acts",
    type=click.Choice(["all", "plain"]),
    help="plain leaves out exclusions, ranges and changes of mind.  "
    "[default: plain for text, as in the dissertation's release; otherwise all]",
)
@seed_option
@json_option
def corpus(
    dataset: Path,
    templates: Path | None,
    out: Path,
    form: str | None,
    acts: str | None,
    seed: int,
    as_json: bool,
) -> None:
    """Simulate a labelled dialogue for each user-item pair."""
    loaded, collected = load_dataset(dataset), read_templates(templates)
    mix = {"all": SchemaMix(), "plain": PLAIN, None: None}[acts]
    with progress_bars() as progress:
        figures = write_corpus(loaded, collected, out, form, mix, seed, progress)
    report(figures, as_json)
