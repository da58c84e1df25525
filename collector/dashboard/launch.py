"""Launching a campaign, steering it, and handing out its links."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from collector.core.amounts import SYMBOLS, money
from collector.core.database import db
from collector.core.errors import Refused
from collector.dashboard.common import get_or_404
from collector.models.campaigns import Campaign, CampaignState
from collector.models.payments import Launch
from collector.payments import costs, following, invites, launching, statements
from collector.recruiters.registry import RECRUITERS
from collector.work.campaigns import collection_of
from collector.work.registry import kind_of
from trainer.errors import InputError

blueprint = Blueprint("launch", __name__, url_prefix="/campaigns/<int:campaign_id>")
blueprint.add_app_template_filter(money)
blueprint.add_app_template_global(statements.summary, "money_summary")
blueprint.add_app_template_global(costs.hourly_pay)


def launch_or_404(campaign_id: int) -> Launch:
    return get_or_404(Campaign, campaign_id).launch or abort(404)


def _overview(campaign_id: int) -> ResponseReturnValue:
    return redirect(url_for("dashboard.campaigns.show", campaign_id=campaign_id), 303)


@blueprint.route("/launch", methods=["GET", "POST"])
def plan(campaign_id: int) -> ResponseReturnValue:
    """The form, then its cost. Only a confirmation of the very cost shown launches anything."""
    campaign, form = get_or_404(Campaign, campaign_id), request.form
    if campaign.launch:
        return _overview(campaign_id)
    priced, error = None, None
    if form.get("action") in ("price", "confirm"):
        try:
            priced = following.price(campaign, form)
            if form["action"] == "confirm":
                if form.get("confirmed") != following.agreement(priced):
                    raise Refused("Please check these figures, and tick the box to confirm them.")
                following.confirm(priced, current_user.name)
                db.session.commit()
                follows = " Validation follows as sentences come in." * (len(priced) > 1)
                flash(f"The {campaign.kind} campaign is open.{follows}")
                return _overview(campaign_id)
        except InputError as refusal:
            db.session.rollback()
            error = refusal
    page = render_template(
        "dashboard/launch_confirm.html" if priced else "dashboard/launch_plan.html",
        campaign=campaign,
        work=kind_of(campaign).in_words(campaign.bundle_size),
        bonus_rule=kind_of(campaign).bonus_rule(campaign.bundle_size),
        can_be_followed=following.can_be_followed(campaign),
        recruiters=RECRUITERS,
        currencies=SYMBOLS,
        parts=priced,
        agreement=priced and following.agreement(priced),
        error=error,
    )
    return page, 422 if error else 200


@blueprint.post("/state/<any(open, paused, closed):state>")
def set_state(campaign_id: int, state: str) -> ResponseReturnValue:
    launching.set_state(launch_or_404(campaign_id), CampaignState(state), current_user.name)
    db.session.commit()
    return _overview(campaign_id)


@blueprint.route("/links", methods=["GET", "POST"])
def links(campaign_id: int) -> ResponseReturnValue:
    launch = launch_or_404(campaign_id)
    if request.method == "POST":
        if "names" in request.form:
            invites.invite_people(launch, request.form["names"].splitlines())
        else:
            invites.open_invite(launch)
        db.session.commit()
        return redirect(request.path, 303)
    return render_template(
        "dashboard/links.html",
        campaign=collection_of(launch.campaign),
        launch=launch,
        links=[(invite, invites.invite_url(invite)) for invite in invites.invites_of(launch)],
    )


@blueprint.post("/links/<int:invite_id>/revoke")
def revoke(campaign_id: int, invite_id: int) -> ResponseReturnValue:
    for invite in invites.invites_of(launch_or_404(campaign_id)):
        if invite.id == invite_id:
            invites.revoke(invite)
    db.session.commit()
    return redirect(url_for(".links", campaign_id=campaign_id), 303)
