"""The doors through which workers come: a link, or a platform's entry address."""

import secrets

from flask import Blueprint, abort, current_app, redirect, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from collector.core.database import db
from collector.core.errors import Refused
from collector.models.invites import Invite
from collector.models.payments import Launch, Payment
from collector.pages import terms
from collector.pages.work import preview
from collector.payments import arrivals, invites
from collector.payments.earnings import has_worked
from collector.recruiters.base import NotRecruited, PlatformError
from collector.tasks.submissions import work_url

blueprint = Blueprint("arrive", __name__)

NOT_VALID = "This link is not valid. Is it complete?"


@blueprint.route("/join/<token>", methods=["GET", "POST"])
def join(token: str) -> ResponseReturnValue:
    """Only the button takes a place, since mail programs follow links on their own."""
    invite = db.session.scalar(select(Invite).filter_by(token=token)) or abort(404, NOT_VALID)
    launch, ticket, error = invite.launch, request.form.get("ticket", ""), None
    if request.method == "POST":
        try:
            submission = invites.join(invite, request.form.get("name", ""), ticket)
            db.session.commit()
            return redirect(work_url(submission), 303)
        except Refused as refusal:
            db.session.rollback()
            error = refusal
    own = select(Payment).filter_by(launch_id=launch.id, worker_id=invite.worker_id)
    page = render_template(
        "work/join.html",
        campaign=launch.campaign,
        terms=terms.of_launch(launch),
        ticket=invite.worker is None and (ticket or secrets.token_urlsafe(16)),
        asks_name=invite.worker is None and launch.place_cents > 0,
        codes=[p.reference for p in db.session.scalars(own) if has_worked(p)],
        error=error,
    )
    return page, 422 if error else 200


@blueprint.get("/arrive/<key>")
def enter(key: str) -> ResponseReturnValue:
    launch = db.session.scalar(select(Launch).filter_by(key=key)) or abort(404, NOT_VALID)
    platform = launch.client.platform or abort(404, NOT_VALID)
    try:
        submission = arrivals.enter(launch, platform, request.args)
    except NotRecruited as refusal:
        raise Refused(str(refusal)) from refusal
    except PlatformError as error:
        current_app.logger.warning("An arrival could not be checked: %s", error)
        abort(503, f"We could not check your place with {platform.rules.label}. Please reload.")
    db.session.commit()
    return redirect(work_url(submission), 303) if submission else preview(launch.campaign)
