"""Takes an erased worker's words out of the gold and the briefings of older campaigns."""

import itertools
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from collector import library
from collector.core.database import Json, db
from collector.models.campaigns import Campaign
from collector.models.tasks import Lease, LeaseState, Task
from collector.models.workers import Submission, Worker
from collector.sentences.voice import starter_speaker
from collector.tasks import leasing
from collector.work.registry import kind_of
from collector.work.validation.creating import BRIEFING_QUESTIONS, GOLD_QUESTIONS, briefing
from collector.work.validation.gold import Gold, make_gold
from collector.work.validation.screening import GoldKind
from trainer.errors import InputError

_WRITES = Campaign.validation_id.is_not(None)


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


def rewordings_for(worker: Worker) -> tuple[list[Rewording], list[str]]:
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
    speaker = starter_speaker(catalog.ontology, rng)
    gold = make_gold(catalog, speaker, BRIEFING_QUESTIONS + 3 * GOLD_QUESTIONS // 2, rng)
    briefings = [kind_of(campaign).reword(campaign, catalog, rng), briefing(catalog, gold)]
    return Rewording(campaign, briefings, gold[BRIEFING_QUESTIONS:] or gold)
