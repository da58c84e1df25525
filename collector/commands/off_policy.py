"""`study estimate`. It has a module of its own, since it always loads torch."""

from dataclasses import asdict

import click

from collector import library
from collector.commands.common import reading_app
from collector.commands.options import study_argument
from collector.models.library import StoredRun
from collector.work.study.creating import find_study
from collector.work.study.off_policy import estimate_run
from collector.work.study.results import line
from trainer.commands.common import json_option, report


@click.command()
@study_argument
@click.argument("run")
@click.option(
    "--clip",
    type=click.FloatRange(1, 1e12),
    help="The clipped estimate's largest weight.  [default: the root of the number of dialogues]",
)
@json_option
@reading_app
def estimate(study_id: int, run: str, clip: float | None, as_json: bool) -> None:
    """Estimate from the log how RUN, named as in `add run`, would have done with these people."""
    found = estimate_run(find_study(study_id), library.find(StoredRun, run), clip)
    if as_json:
        report(asdict(found), as_json)
        return
    sizes = ("run", "dialogues", "matching", "effective_size", "mean_weight", "clip")
    lines = {
        found.measures[name]: {found.estimators[by]: line(name, each) for by, each in own.items()}
        for name, own in found.estimates.items()
    }
    report({name: getattr(found, name) for name in sizes} | lines, as_json)
    for note in found.notes:
        click.echo(note)
