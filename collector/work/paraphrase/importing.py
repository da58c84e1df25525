"""Brings the sentences of an old MTurk batch-results file into a campaign, to be validated.

They were paid for on MTurk, so they cost the campaign nothing. Their authors keep their worker ids,
and so cannot validate them. Importing a file twice adds nothing.
"""

import json
import time
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import select

from collector.core.database import Json, db, lock
from collector.core.errors import Refused
from collector.core.text import wording
from collector.library import open_dataset
from collector.models.campaigns import Campaign
from collector.models.sentences import Sentence
from collector.models.tasks import Task
from collector.models.workers import PlaceState, Submission, Worker
from collector.recruiters.mturk.batch import Batch, Columns
from collector.sentences.prompts import Prompt, prompt_for
from collector.sentences.writing import add_sentence
from collector.tasks.submissions import find_worker
from collector.work.paraphrase.checks import check_sentence
from collector.work.paraphrase.creating import NAME


@dataclass
class Imported:
    added: int = 0
    already_there: int = 0
    rejected_on_mturk: int = 0
    unusable: dict[int, str] = field(default_factory=dict)  # row -> why


def import_batch(campaign: Campaign, path: Path, columns: Columns) -> Imported:
    if campaign.kind != NAME:
        raise Refused(f"Campaign {campaign.id} validates sentences; name the one that writes them.")
    ontology = open_dataset(campaign.dataset).catalog.ontology
    batch = Batch(path, columns, ontology)

    lock(campaign)
    stored = select(Worker.external_id, Sentence.wording, Sentence.schema).join(Sentence.worker)
    stored = stored.where(Sentence.campaign_id == campaign.id, Worker.platform == batch.platform)
    seen = {_identity(*row) for row in db.session.execute(stored)}
    result = Imported(rejected_on_mturk=batch.rejected)
    by_worker = dict[str, list[tuple[Prompt, str]]]()
    for number in batch.rows:
        try:
            worker, text, schema = batch.sentence(number)
            prompt = prompt_for(schema, ontology)
            check_sentence(text, prompt)
        except Refused as refusal:
            result.unusable[number] = str(refusal)
            continue
        identity = _identity(worker, wording(text), prompt["schema"])
        if identity in seen:
            result.already_there += 1
        else:
            seen.add(identity)
            by_worker.setdefault(worker, []).append((prompt, text))
            result.added += 1
    if result.unusable and not (result.added or result.already_there):
        raise batch.table.error(*next(iter(result.unusable.items())))
    for worker, written in by_worker.items():
        _store(campaign, find_worker(batch.platform, worker, campaign.rehearsal), written)
    return result


def _identity(worker: str, words: str, schema: Json) -> str:
    return json.dumps([worker, words, schema], sort_keys=True)


def _store(campaign: Campaign, worker: Worker, written: list[tuple[Prompt, str]]) -> None:
    submission = Submission(
        campaign=campaign,
        worker=worker,
        practice_left=0,
        size=len(written),
        done=len(written),
        worked=len(written),
        state=PlaceState.IMPORTED,
        finished_at=time.time(),
    )
    tasks = [
        Task(campaign_id=campaign.id, content={"turns": [prompt]}, open_slots=0, step=1)
        for prompt, _ in written
    ]
    db.session.add_all([submission, *tasks])
    db.session.flush()
    for each, task in zip(written, tasks, strict=True):  # how long one took is not known
        add_sentence(
            campaign, worker.id, *each, task_id=task.id, submission_id=submission.id, seconds=0
        )
