"""How varied a collection's sentences are."""

from flask import Blueprint, render_template

from collector.dashboard.common import get_or_404
from collector.models.campaigns import Campaign
from collector.sentences.progress import variety_of
from collector.work.campaigns import collection_of

LATEST_SENTENCES, SCHEMAS_SHOWN = 2000, 50

blueprint = Blueprint("variety", __name__)


@blueprint.get("/campaigns/<int:campaign_id>/variety")
def show(campaign_id: int) -> str:
    campaign = collection_of(get_or_404(Campaign, campaign_id))
    variety = variety_of(campaign, LATEST_SENTENCES)
    return render_template(
        "dashboard/variety.html",
        campaign=campaign,
        variety=variety,
        schemas=variety.schemas[:SCHEMAS_SHOWN],
        only_latest=variety.sentences == LATEST_SENTENCES,
    )
