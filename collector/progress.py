"""How far a collection is."""

import json
from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from collector.database import db
from collector.models.campaigns import Campaign
from collector.models.sentences import ACCEPTED, Sentence, Status
from collector.models.tasks import Task
from collector.tasks.leasing import tasks_wanted
from trainer.data.spec import Kind
from trainer.language.turns import Act


@dataclass(frozen=True)
class Funnel:
    dialogues: int
    dialogues_written: int
    written: int  # this and the rest count sentences
    validated: int
    accepted: int
    templates: int
    doubtful: int


def funnel(campaign: Campaign) -> Funnel:
    by_status = sa.select(Sentence.status, sa.func.count()).filter_by(campaign_id=campaign.id)
    count = dict.fromkeys(Status, 0)
    for status, sentences in db.session.execute(by_status.group_by(Sentence.status)):
        count[status] = sentences
    dialogues = db.session.scalars(
        sa.select(sa.func.count()).where(Task.campaign_id == campaign.id)
    ).one()
    return Funnel(
        dialogues=dialogues,
        dialogues_written=dialogues - tasks_wanted(campaign),
        written=sum(count.values()),
        validated=sum(count.values()) - count[Status.PENDING],
        accepted=sum(count[status] for status in ACCEPTED),
        templates=count[Status.TEMPLATE],
        doubtful=count[Status.DOUBTFUL],
    )


def coverage_map(campaign: Campaign) -> dict[str, dict[Act, int | None]]:
    """How many templates each facet has for each act; None where no task asks for that."""
    grouped = (
        sa.select(Sentence.acts, sa.func.count())
        .where(Sentence.campaign_id == campaign.id, Sentence.status == Status.TEMPLATE)
        .group_by(Sentence.acts)
    )
    counts: Counter[tuple[str, str]] = Counter()
    for acts, sentences in db.session.execute(grouped):
        counts.update(dict.fromkeys(json.loads(acts).items(), sentences))
    plain, named = (Act.INFORM, Act.DONTKNOW), (Kind.CATEGORY, Kind.CATEGORIES)
    return {
        name: {
            act: counts[name, act]
            if act in plain or (facet["kind"] in named and not campaign.plain_acts)
            else None
            for act in (*plain, Act.EXCLUDE, Act.CHANGE)
        }
        for name, facet in campaign.dataset.outline.items()
    }
