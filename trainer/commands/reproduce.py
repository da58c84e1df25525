"""The command that remakes published results."""

from pathlib import Path

import click

from trainer.commands.common import (
    PATH,
    device_option,
    json_option,
    print_json,
    quick_option,
    seed_option,
    templates_option,
)
from trainer.common.progress import progress_bars
from trainer.reproduce import running


@click.command()
@click.argument("name")
@click.argument("dataset", type=PATH)
@click.option(
    "--out", type=PATH, required=True, help="The folder for the report and trained parts."
)
@templates_option
@quick_option
@click.option("--jobs", type=click.IntRange(min=1), help="Processes.  [default: one for each core]")
@click.option("--ray", metavar="HOST:PORT", help="Run on the Ray cluster with this head instead.")
@device_option
@seed_option
@click.option(
    "--seeds",
    type=click.IntRange(min=1),
    help="Train with this many seeds, from --seed on, and pool them.  [default: the table's own]",
)
@click.option(
    "--agent",
    "own_agents",
    metavar="MODULE:CLASS",
    multiple=True,
    help="Your own agent, as a further row where agents of its game are compared. Repeatable.",
)
@json_option
def reproduce(
    name: str,
    dataset: Path,
    out: Path,
    templates: Path | None,
    quick: bool,
    jobs: int | None,
    ray: str | None,
    device: str | None,
    seed: int,
    seeds: int | None,
    own_agents: tuple[str, ...],
    as_json: bool,
) -> None:
    """Remake published tables and figures, as HTML, CSV and LaTeX.

    NAME is one or more of these, joined by commas: table-3.1, figure-3.1, table-3.4, table-4.1,
    table-4.5, figure-4.3, table-4.6, table-4.7, table-5.1, table-5.2, figure-5.2, table-5.4,
    figure-5.3, dissertation (all of those), posterior-dialogues, posterior-ranking,
    posterior-parts, multi-round, multi-round-no, multi-round-cold-start,
    regret, regret-schedules, elicitation, metrics, all. The same command resumes
    after an interruption.
    """
    if jobs and ray:
        raise click.UsageError("--jobs counts this machine's processes; leave it out with --ray.")
    bench = running.Bench(dataset, templates, out, device)
    with progress_bars() as progress:
        results = running.reproduce(
            name.split(","), bench, quick, seed, jobs, progress, seeds, ray, own_agents
        )
    page = str(out / "report.html")
    if as_json:
        print_json({"report": page, "results": [result.model_dump() for result in results]})
    else:
        click.echo(page)
