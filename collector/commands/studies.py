"""Commands that size, create and report on user studies. `campaign launch` opens one."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from collector import library
from collector.commands.campaigns import edit_draft
from collector.commands.common import in_app, reading_app, report_each
from collector.commands.exports import write_text
from collector.commands.options import settings_options, study_argument
from collector.models.library import StoredRun
from collector.work.study import exports, sizing
from collector.work.study.corrections import count_waiting, send_all
from collector.work.study.creating import create_study, find_study, studies
from collector.work.study.off_policy import estimate_run
from collector.work.study.outcomes import count_finished
from collector.work.study.results import in_words, line, results_of
from collector.work.study.settings import StudySettings
from trainer.commands.common import PATH, json_option, report
from trainer.errors import reading


@click.command()
@click.argument("runs", nargs=-1, required=True)
@settings_options(StudySettings, "runs")
@json_option
@in_app
def create(as_json: bool, **choices: Any) -> None:
    """Draft a study of two or more RUNS, named as in `add run`."""
    with reading("study"):
        settings = StudySettings(**choices)
    created = create_study(settings)
    detects = sizing.smallest_difference(sizing.design_of(created), created.dialogues)
    ids = {"study": created.id, "validation": created.campaign.validation_id}
    shown = detects or (None if as_json else "none, with so few dialogues")
    report(ids | {"smallest_detectable_difference": shown}, as_json)


@click.command()
@study_argument
@click.argument("runs", nargs=-1)
@settings_options(StudySettings, "runs", as_changes=True)
@in_app
def edit(study_id: int, **changes: Any) -> None:
    """Change the RUNS or settings of a draft. The others stay, and its tasks are drawn again."""
    edit_draft(find_study(study_id).campaign, StudySettings, changes)


@click.command()
@json_option
@reading_app
def list_studies(as_json: bool) -> None:
    """Show each study, and how far it is."""
    rows = [
        {"study": each.id, "validation": each.campaign.validation_id, "name": each.campaign.name}
        | {"state": each.campaign.state, "validation_state": each.campaign.parts[-1].state}
        | {"rehearsal": each.campaign.rehearsal}
        | {"agents": {arm.name: arm.run.fingerprint for arm in each.arms}}
        | {"planned": each.dialogues, "dialogues": count_finished(each)}
        | {"misread_turns": count_waiting(each)}
        for each in studies()
    ]
    report_each(rows, as_json)


@click.command()
@study_argument
@json_option
@reading_app
def results(study_id: int, as_json: bool) -> None:
    """Show each agent's figures, with people and simulated, and the tests between agents."""
    found = results_of(find_study(study_id))
    report(asdict(found) if as_json else in_words(found), as_json)


@click.command()
@study_argument
@click.argument("table", type=click.Choice(["dialogues", "log", "results"]))
@click.option("--out", type=PATH, required=True, help="The file: .csv or .jsonl.")
@in_app
def export(study_id: int, table: str, out: Path) -> None:
    """Write a row for each dialogue, turn or figure. Workers appear by pseudonym."""
    write_text(out, exports.export(find_study(study_id), table, out.suffix.lower().lstrip(".")))


@click.command()
@study_argument
@json_option
@in_app
def validate(study_id: int, as_json: bool) -> None:
    """Send the misread turns to the study's validation campaign."""
    turns, sentences = send_all(find_study(study_id))
    report({"turns": turns, "sentences": sentences}, as_json)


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
