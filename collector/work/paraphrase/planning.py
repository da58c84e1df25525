"""Draws a campaign's dialogues, redraws those not yet begun, and replaces erased ones."""

import time
from collections.abc import Iterator

import numpy as np
import sqlalchemy as sa

from collector.core.database import Json, db
from collector.library import open_dataset
from collector.models.campaigns import Aim, Campaign, CampaignState
from collector.models.library import StoredDataset
from collector.models.sentences import Sentence, Status
from collector.models.tasks import Lease, Task
from collector.models.workers import PlaceState, Submission, Worker
from collector.sentences.progress import LACKS_TURNS
from collector.sentences.prompts import prompt_for, schema_mix
from collector.tasks import leasing
from collector.work.paraphrase.coverage import ROUND, Coverage, draw_round
from trainer.language.turns import Schema

AIM_SECONDS = 120
# Someone who has seen a dialogue may come back to it with a sentence.
_UNTOUCHED = sa.and_(sa.text("open_slots > 0"), ~sa.exists().where(Lease.task_id == Task.id))


def draw_dialogues(campaign: Campaign, count: int, rng: np.random.Generator) -> Iterator[Json]:
    """The contents of `count` tasks."""
    dataset, mix = open_dataset(campaign.dataset), schema_mix(campaign)
    ontology = dataset.catalog.ontology
    coverage = Coverage.of(ontology, _schemas_in_hand(campaign))
    for done in range(0, count, ROUND):
        for dialogue in draw_round(dataset, campaign.aim, mix, coverage, count - done, rng):
            yield {"turns": [prompt_for(schema, ontology) for schema in dialogue]}


def aim_campaigns() -> None:
    active = sa.exists().where(
        Sentence.campaign_id == Campaign.id, Sentence.written_at > time.time() - 2 * AIM_SECONDS
    )
    aimed = sa.select(Campaign).filter_by(aim=Aim.COVERAGE, state=CampaignState.OPEN).where(active)
    for campaign in db.session.scalars(aimed).all():
        aim_again(campaign, np.random.default_rng())
        db.session.commit()


def aim_again(campaign: Campaign, rng: np.random.Generator) -> None:
    """Point the dialogues that are next in line at what is missing now."""
    waiting = sa.select(Task.id).where(Task.campaign_id == campaign.id, _UNTOUCHED)
    tasks = db.session.scalars(waiting.order_by(Task.id).limit(ROUND)).all()
    if not tasks:
        return
    for task, content in zip(tasks, list(draw_dialogues(campaign, len(tasks), rng)), strict=True):
        redraw = sa.update(Task).where(Task.id == task, _UNTOUCHED).values(content=content)
        db.session.connection().execute(redraw)


def offer_dialogues_again(worker: Worker, kind: str) -> None:
    """One that only they had begun starts over. Any other keeps its turns, and a copy is offered.

    Imported sentences were not among those that the collection asked for.
    """
    theirs = sa.select(Sentence.task_id).join(Submission).join(Campaign)
    theirs = theirs.where(Sentence.worker_id == worker.id, Campaign.kind == kind)
    theirs = theirs.where(Submission.state != PlaceState.IMPORTED).correlate(None)
    spoilt = Task.id.in_(theirs) & ~LACKS_TURNS  # or an earlier erasure has made its copy
    shared = sa.exists().where(Sentence.task_id == Task.id, Sentence.worker_id != worker.id)
    taken = sa.exists().where(Lease.task_id == Task.id, leasing.IS_HELD)
    restarts = sa.and_(Task.open_slots > 0, ~shared, ~taken)
    copies = sa.select(Task.campaign_id, Task.content, sa.literal(1), sa.literal(0))
    copies = copies.where(spoilt, ~restarts).order_by(Task.id)
    for change in (
        sa.insert(Task).from_select(["campaign_id", "content", "open_slots", "step"], copies),
        sa.update(Task).where(spoilt, restarts).values(step=0),
    ):
        db.session.connection().execute(change)


def _schemas_in_hand(campaign: Campaign) -> Iterator[Schema]:
    """Of every sentence on this dataset that is accepted, or still may be."""
    schemas = (
        sa.select(Sentence.schema)
        .join(Campaign)
        .join(StoredDataset)
        .where(StoredDataset.name == campaign.dataset.name, Sentence.status != Status.REJECTED)
        .where(Campaign.rehearsal == campaign.rehearsal)
    )
    return map(Schema.model_validate, db.session.scalars(schemas))
