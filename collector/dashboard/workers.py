"""A campaign's workers: their record, and blocking, reinstating or erasing one."""

import sqlalchemy as sa
from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user
from sqlalchemy.orm import joinedload

from collector.core.database import db
from collector.core.errors import Refused
from collector.core.text import tidy
from collector.dashboard.common import get_or_404, paged, saved
from collector.models.campaigns import Campaign
from collector.models.payments import Payment, PaymentState
from collector.models.workers import Submission, Worker
from collector.payments import decisions
from collector.sentences import standing
from collector.sentences.review import Search
from collector.workers import blocking, erasure, identities

LATEST_SENTENCES = 8

blueprint = Blueprint("workers", __name__, url_prefix="/campaigns/<int:campaign_id>/workers")


@blueprint.get("")
def listing(campaign_id: int) -> str:
    campaign = get_or_404(Campaign, campaign_id)
    took_part = sa.select(Submission.worker_id).where(
        Submission.campaign_id.in_([campaign.id, campaign.validation_id])
    )
    query = sa.select(Worker).where(Worker.id.in_(took_part)).order_by(Worker.id.desc())
    if name := tidy(request.args.get("name", "")):
        query = query.where(identities.is_named(name))
    if "blocked" in request.args:
        query = query.where(Worker.stopped.is_not(None))
    page = paged(query)
    records = standing.record_of([worker.id for worker in page])
    return render_template("dashboard/workers.html", campaign=campaign, page=page, records=records)


@blueprint.get("/<int:worker_id>")
def show(campaign_id: int, worker_id: int) -> str:
    campaign, worker = get_or_404(Campaign, campaign_id), get_or_404(Worker, worker_id)
    visits = sa.select(Submission).filter_by(worker=worker).options(joinedload(Submission.campaign))
    page = paged(visits.order_by(Submission.id.desc()))
    own = sa.select(Payment).filter_by(worker=worker).where(Payment.state != PaymentState.VOID)
    written = Search(worker=worker.pseudonym).within(campaign)
    return render_template(
        "dashboard/worker.html",
        campaign=campaign,
        worker=worker,
        record=standing.record_of([worker.id])[worker.id],
        sentences=db.session.scalars(written.limit(LATEST_SENTENCES)).all(),
        page=page,
        payments={payment.submission_id: payment for payment in db.session.scalars(own)},
        choices=decisions.choices,
        longest_rejection=decisions.LONGEST_REJECTION,
        longest_reason=blocking.LONGEST_REASON,
        namesakes=identities.namesakes([worker]),
    )


@blueprint.post("/<int:worker_id>/block")
def block(campaign_id: int, worker_id: int) -> ResponseReturnValue:
    worker = get_or_404(Worker, worker_id)
    done = blocking.block(worker, request.form.get("reason", ""), current_user.name)
    return saved(url_for(".show", campaign_id=campaign_id, worker_id=worker_id), f"{done}.")


@blueprint.post("/<int:worker_id>/reinstate")
def reinstate(campaign_id: int, worker_id: int) -> ResponseReturnValue:
    worker = get_or_404(Worker, worker_id)
    done = blocking.reinstate(worker, current_user.name)
    return saved(url_for(".show", campaign_id=campaign_id, worker_id=worker_id), f"{done}.")


@blueprint.post("/<int:worker_id>/erase")
def erase(campaign_id: int, worker_id: int) -> ResponseReturnValue:
    worker = get_or_404(Worker, worker_id)
    if "confirmed" not in request.form:
        raise Refused("Tick the box to confirm. Erasing cannot be undone.")
    others = identities.namesakes([worker])
    ticked = [other for other in others if str(other.id) in request.form.getlist("also")]
    done = erasure.erase_for_good([worker, *ticked], current_user.name)
    return saved(url_for(".show", campaign_id=campaign_id, worker_id=worker_id), f"{done}.")
