"""The variety of a collection's language."""

import sqlalchemy as sa

from collector.core.database import db
from collector.models.campaigns import Campaign
from collector.models.sentences import ACCEPTED, Sentence
from trainer.evaluation.variety import Variety, variety


def variety_of(campaign: Campaign, latest: int | None = None) -> Variety:
    """Of its accepted sentences: all of them, or only the `latest`."""
    own = sa.select(Sentence).filter_by(campaign_id=campaign.id).order_by(Sentence.id.desc())
    accepted = db.session.scalars(own.where(Sentence.status.in_(ACCEPTED)).limit(latest)).all()
    return variety(sentence.turn for sentence in reversed(accepted))
