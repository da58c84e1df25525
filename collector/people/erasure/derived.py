"""What was made from a worker's sentences: runs, unfinished training, and older gold questions."""

import itertools
import shutil
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa
from sqlalchemy.orm import aliased

from collector import library
from collector.core.database import Json, db
from collector.jobs import queue
from collector.library.agents import folder_of
from collector.models.campaigns import Campaign, Kind
from collector.models.jobs import JobKind, JobState
from collector.models.library import StoredDataset, StoredRun
from collector.models.sentences import Sentence
from collector.models.tasks import Lease, LeaseState, Task
from collector.models.workers import Submission, Worker
from collector.tasks import leasing
from collector.work.campaigns import GOLD_QUESTIONS, starter_speaker
from collector.work.paraphrase import briefing, planning
from collector.work.validation.gold import Gold, make_gold
from collector.work.validation.screening import GoldKind
from trainer.errors import InputError
from trainer.language.templates import read_templates

RUN_TEMPLATES = "templates.json"
_WRITES = Campaign.kind != Kind.VALIDATION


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


@dataclass(frozen=True)
class Rewording:
    """New examples, practice and gold for a collection or study, from the starter templates."""

    campaign: Campaign
    briefings: list[Json]  # for its parts
    gold: list[Gold]

    def store(self) -> None:
        """A gold question keeps its id and its right answer, so validators' records stand."""
        for part, text in zip(self.campaign.parts, self.briefings, strict=True):
            part.briefing = text
        gold = sa.select(Task.id).filter_by(campaign_id=self.campaign.validation_id)
        connection = db.session.connection()
        for kind in (GoldKind.SOUND, GoldKind.WRONG):
            tasks = connection.scalars(gold.where(Task.gold == (kind is GoldKind.SOUND))).all()
            fresh = (q.question for q in self.gold if GoldKind.of(q.complete, q.question) is kind)
            for task, question in zip(tasks, itertools.cycle(fresh)):
                connection.execute(sa.update(Task).filter_by(id=task).values(content=question))
            shown = sa.update(Lease).where(Lease.task_id.in_(tasks), leasing.IS_HELD)
            connection.execute(shown.values(state=LeaseState.RETURNED))


def rewordings(worker: Worker) -> tuple[list[Rewording], list[str]]:
    """Versions that did not store a campaign's settings worded these from workers' templates.

    Their sentences may have been changed or erased since, so every campaign made after they first
    wrote is reworded. Also says why any cannot be.
    """
    first = sa.select(sa.func.min(Submission.arrived_at)).join(Campaign)
    since = db.session.scalar(first.where(Submission.worker_id == worker.id, _WRITES))
    older = sa.select(Campaign).where(Campaign.settings.is_(None), _WRITES).order_by(Campaign.id)
    ready, failures = [], []
    for campaign in db.session.scalars(older.where(Campaign.created_at > since)) if since else []:
        try:
            ready.append(_reword(campaign))
        except InputError as error:
            failures.append(f"The gold of campaign {campaign.id} may still quote them: {error}.")
    return ready, failures


def _reword(campaign: Campaign) -> Rewording:
    catalog, rng = library.open_dataset(campaign.dataset).catalog, np.random.default_rng()
    speaker, own = starter_speaker(catalog, rng), campaign.briefing
    gold = make_gold(catalog, speaker, briefing.BRIEFING_QUESTIONS + 3 * GOLD_QUESTIONS // 2, rng)
    if campaign.kind is Kind.PARAPHRASE:
        own = briefing.paraphrase_briefing(catalog, speaker, planning.schema_mix(campaign), rng)
    briefings = [own, briefing.validation_briefing(catalog, gold)]
    return Rewording(campaign, briefings, gold[briefing.BRIEFING_QUESTIONS :] or gold)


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
