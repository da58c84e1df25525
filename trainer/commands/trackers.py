"""Commands that fit and run a tracker on labelled turns alone."""

from pathlib import Path

import click

from trainer.commands.common import PATH, json_option, print_json, report, seed_option
from trainer.common.progress import progress_bars
from trainer.language.turns import read_turns
from trainer.trackers import standalone
from trainer.trackers.standalone import fit_tracker


@click.group("tracker")
def tracker_group() -> None:
    """Fit a tracker to labelled turns, or run one."""


@tracker_group.command()
@click.argument("turns", type=PATH)
@click.option("--values", type=PATH, required=True, help="A JSON file of each facet's values.")
@click.option("--tracker", type=click.Choice(["matcher", "lstm"]), default="matcher", help="Which.")
@click.option("--out", type=PATH, required=True, help="The tracker folder to write.")
@seed_option
@json_option
def fit(turns: Path, values: Path, tracker: str, out: Path, seed: int, as_json: bool) -> None:
    """Fit a tracker to labelled turns, one JSON object a line."""
    with progress_bars() as progress:
        sizes = fit_tracker(turns, values, tracker, out, seed, progress)
    report(sizes, as_json)


@tracker_group.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.argument("turns", type=PATH)
@click.option("--json", is_flag=True, expose_value=False, hidden=True)  # it prints nothing else
def predict(folder: Path, turns: Path) -> None:
    """Print, for each turn, a JSON line with the state of its dialogue so far."""
    for line in standalone.predict(folder, read_turns(turns)):
        print_json(line)
