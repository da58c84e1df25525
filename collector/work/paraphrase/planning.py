"""Draws a paraphrase campaign's dialogues, and redraws those not yet begun as verdicts come in."""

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
from collector.sentences.prompts import prompt_for, schema_mix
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
