"""A collection's page on the dashboard."""

import json
from collections import Counter

import sqlalchemy as sa
from flask import render_template

from collector.core.database import db
from collector.library import versions_of
from collector.models.campaigns import Campaign
from collector.models.sentences import Sentence, Status
from collector.sentences.aggregation import agreement
from collector.sentences.progress import funnel
from collector.sentences.verdicts import vote_table
from trainer.data.spec import Kind
from trainer.language.phrasebook import ENOUGH_COLLECTED
from trainer.language.turns import Act

AGREEMENT_VOTES = 5000  # the latest


def overview(campaign: Campaign) -> str:
    return render_template(
        "dashboard/campaign.html",
        campaign=campaign,
        funnel=funnel(campaign),
        agreement=agreement(vote_table(campaign.parts[-1], AGREEMENT_VOTES)),
        coverage=coverage_map(campaign),
        enough=ENOUGH_COLLECTED,
        newest=versions_of(campaign.dataset)[0],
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
