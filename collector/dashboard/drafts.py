"""Creating, editing, renaming and deleting, which collections and studies have in common."""

from flask import Blueprint, flash, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from collector.core.database import Json
from collector.core.errors import Refused
from collector.dashboard.common import get_or_404, saved
from collector.models.campaigns import Campaign
from collector.work import deleting, drafts
from collector.work.base import WorkKind
from collector.work.campaigns import collection_of
from collector.work.registry import kind_of
from collector.work.settings import CampaignSettings

blueprint = Blueprint("drafts", __name__, url_prefix="/campaigns/<int:campaign_id>")
blueprint.add_app_template_global(deleting.why_not_editable)


def form_values(edited: Campaign | None) -> Json:
    """What the form of creation starts with. Refuses a campaign that is past editing."""
    if edited is None:
        return {}
    deleting.check_editable(edited)
    return drafts.settings_of(edited)


def save(
    kind: WorkKind, settings: CampaignSettings, edited: Campaign | None
) -> ResponseReturnValue:
    """Carry that form out."""
    if edited is None:
        campaign, is_new = drafts.create_once(kind, settings)
        if not is_new:
            flash("You made this very draft a moment ago, so here it is.")
    else:
        if request.form.get("drafted_at", edited.created_at, type=float) != edited.created_at:
            raise Refused(
                "This draft was edited after you opened the form. "
                "Save again to replace that edit with yours."
            )
        campaign = drafts.edit(edited, settings, current_user.name)
        flash("Saved.")
    return saved(url_for("dashboard.campaigns.show", campaign_id=campaign.id))


@blueprint.get("/manage")
def manage(campaign_id: int) -> str:
    campaign = collection_of(get_or_404(Campaign, campaign_id))
    return render_template(
        "dashboard/manage.html", campaign=campaign, kept=deleting.why_not_deletable(campaign)
    )


@blueprint.post("/rename")
def rename(campaign_id: int) -> ResponseReturnValue:
    campaign = collection_of(get_or_404(Campaign, campaign_id))
    drafts.rename(campaign, request.form.get("name", ""), current_user.name)
    return saved(url_for(".manage", campaign_id=campaign.id), "Renamed.")


@blueprint.post("/delete")
def delete(campaign_id: int) -> ResponseReturnValue:
    campaign = collection_of(get_or_404(Campaign, campaign_id))
    drafts.delete(campaign, current_user.name)
    return saved(
        url_for(f"dashboard.{kind_of(campaign).section}.listing"), f"Deleted “{campaign.name}”."
    )
