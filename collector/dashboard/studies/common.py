"""What a study's views share."""

from flask import abort

from collector.core.database import db
from collector.dashboard.common import get_or_404
from collector.models.campaigns import Campaign
from collector.models.studies import Study

PREFIX = "/studies/<int:campaign_id>"


def study_or_404(campaign_id: int) -> Study:
    return db.session.get(Study, get_or_404(Campaign, campaign_id).id) or abort(404)
