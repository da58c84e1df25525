"""The command that measures a run's recommender."""

from pathlib import Path

import click

from trainer.commands.common import PATH, device_option, json_option, report, seed_option
from trainer.data.dataset import Split
from trainer.reproduce.run_metrics import run_metrics
from trainer.runs import load_run


@click.command()
@click.argument("run", type=PATH)
@click.option("--k", type=click.IntRange(1, 10**9), default=10, help="The length of a list.")
@click.option(
    "--facets",
    type=click.IntRange(min=0),
    default=0,
    help="How many of a target's facets are said first. With 0, all of a user's liked items count.",
)
@click.option("--dialogues", type=click.IntRange(min=1), default=20_000, help="With --facets.")
@click.option("--split", type=click.Choice(["test", "dev"]), default="test", help="Whose pairs.")
@click.option("--keep-seen", is_flag=True, help="Also list what a user rated in train.")
@device_option
@seed_option
@json_option
def metrics(
    run: Path,
    k: int,
    facets: int,
    dialogues: int,
    split: str,
    keep_seen: bool,
    device: str | None,
    seed: int,
    as_json: bool,
) -> None:
    """Hit, precision, recall, F1, MRR, MAP, NDCG and RMSE, over all items."""
    loaded = load_run(run, device)
    report(run_metrics(loaded, k, facets, Split(split), keep_seen, dialogues, seed), as_json)
