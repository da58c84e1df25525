"""What was made from a worker's sentences: runs and unfinished training."""

import shutil
from contextlib import suppress

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from collector.core.database import db
from collector.jobs import queue
from collector.library.agents import folder_of
from collector.models.campaigns import Campaign
from collector.models.jobs import JobKind, JobState
from collector.models.library import StoredDataset, StoredRun
from collector.models.sentences import Sentence
from collector.models.workers import Worker
from trainer.errors import InputError
from trainer.language.templates import read_templates

RUN_TEMPLATES = "templates.json"


def runs_taught_by(worker: Worker) -> list[str]:
    """Those with one of their templates, and those that had real turns once theirs were in."""
    own = sa.select(Sentence.template["text"].as_string()).filter_by(worker_id=worker.id)
    texts, since = set(db.session.scalars(own)), _harvested_since(worker)
    taught = []
    for run in db.session.scalars(sa.select(StoredRun).order_by(StoredRun.id)) if since else []:
        record = run.record
        heard = record.real_turns > 0 or record.collected_templates > 0
        has_them = heard and run.added_at > since.get(record.dataset_fingerprint, run.added_at)
        with suppress(InputError):  # a damaged run is judged by its date alone
            held = read_templates(folder_of(run) / RUN_TEMPLATES).templates
            has_them |= any(template.text in texts for template in held)
        if has_them and (run.rehearsal or not worker.rehearsal):
            taught.append(run.described)
    return taught


def restart_training(worker: Worker) -> None:
    """Unfinished training forgets its parts. If it is running, its process ends at once."""
    datasets = _harvested_since(worker)
    language = "rehearsal" if worker.rehearsal else "collected"
    for job in queue.unfinished(JobKind.TRAINING):
        if job.settings.get("dataset") in datasets and job.settings.get("language") == language:
            if job.state is JobState.RUNNING and job.under_way:
                job.state = JobState.QUEUED
            shutil.rmtree(queue.scratch_of(job), ignore_errors=True)


def _harvested_since(worker: Worker) -> dict[str, float]:
    """For each version of a dataset, when they wrote their first harvested sentence on any."""
    version = aliased(StoredDataset)
    first = (
        sa.select(version.fingerprint, sa.func.min(Sentence.written_at))
        .join_from(Sentence, Campaign)
        .join(StoredDataset, StoredDataset.id == Campaign.dataset_id)
        .join(version, version.name == StoredDataset.name)
        .where(Sentence.worker_id == worker.id, Sentence.spans.is_not(None))
        .group_by(version.fingerprint)
    )
    return dict(db.session.execute(first).all())
