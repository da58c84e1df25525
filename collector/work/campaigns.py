"""Finding campaigns."""

import sqlalchemy as sa

from collector.core.database import db
from collector.core.errors import Refused
from collector.models.campaigns import Campaign
from collector.work.registry import listed_in


def find_campaign(campaign_id: int) -> Campaign:
    campaign = db.session.get(Campaign, campaign_id)
    if campaign is None:
        raise Refused(f"There is no campaign {campaign_id}; `campaign list` shows them all.")
    return campaign


def collections() -> list[Campaign]:
    """The newest first, without their validations."""
    return list(db.session.scalars(listed_in("campaigns")))


def collection_of(campaign: Campaign) -> Campaign:
    """The campaign whose sentences `campaign` writes or validates."""
    return db.session.scalar(sa.select(Campaign).filter_by(validation_id=campaign.id)) or campaign
