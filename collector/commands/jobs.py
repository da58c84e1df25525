"""Commands that rehearse and train in the background, as the dashboard does."""

import time
from typing import Any

import click

from collector.commands.common import ACTOR, in_app, reading_app
from collector.commands.options import campaign_argument, row_id, settings_options
from collector.core.database import db
from collector.jobs import queue
from collector.jobs.rehearsing import start_rehearsal
from collector.jobs.settings import TrainingSettings
from collector.jobs.training import start_training
from collector.models.jobs import Job, JobKind, JobState
from collector.work.campaigns import find_campaign
from trainer.commands.common import json_option, print_json, report
from trainer.errors import InputError, reading

wait_option = click.option("--wait/--no-wait", default=True, help="Stay until the job has ended.")


@click.command()
@campaign_argument
@wait_option
@json_option
@in_app
def rehearse(campaign_id: int, wait: bool, as_json: bool) -> None:
    """Send scripted workers through a campaign's pages; for a real one, those of a copy."""
    _follow(start_rehearsal(find_campaign(campaign_id), ACTOR), wait, as_json)


@click.command()
@settings_options(TrainingSettings)
@wait_option
@json_option
@in_app
def train(wait: bool, as_json: bool, **choices: Any) -> None:
    """Train a run on a dataset's templates and accepted turns, and add it to the app."""
    with reading("train"):
        settings = TrainingSettings(**choices)
    _follow(start_training(settings, ACTOR), wait, as_json)


@click.command()
@json_option
@reading_app
def list_jobs(as_json: bool) -> None:
    """Show the jobs that wait, run, or stopped short."""
    rows = list(map(_summary, queue.unfinished(*JobKind)))
    if as_json:
        return print_json(rows)
    for row in rows:
        click.echo("\t".join(map(str, row.values())))
    return None


@click.command()
@click.argument("job_id", metavar="JOB", type=row_id)
@in_app
def cancel(job_id: int) -> None:
    """Stop a job. The dashboard can resume it."""
    found = db.session.get(Job, job_id)
    if found is None:
        raise InputError(f"There is no job {job_id}; `job list` shows them.")
    queue.cancel(found, ACTOR)


def _follow(started: Job, wait: bool, as_json: bool) -> None:
    db.session.refresh(started)
    while wait and started.active:
        time.sleep(0.5)
        queue.dispatch()  # there may be no server to do it
        db.session.refresh(started)
    if started.state in (JobState.FAILED, JobState.CANCELLED):
        raise InputError(f"Job {started.id} {started.state}. {started.message or ''}".strip())
    report(_summary(started), as_json)


def _summary(found: Job) -> dict[str, Any]:
    made = {"campaign": found.campaign_id, "run": found.run and found.run.fingerprint}
    always = {"job": found.id, "kind": found.kind, "name": found.name, "state": found.state}
    return always | {key: value for key, value in (made | {"note": found.message}).items() if value}
