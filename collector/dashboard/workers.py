"""A collection's workers, their record, and erasing one."""

import sqlalchemy as sa
from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from collector import erasure
from collector.dashboard.common import audit, get_or_404, paged
from collector.database import db
from collector.errors import Refused
from collector.models.campaigns import Campaign
from collector.models.workers import Submission, Worker
from collector.quality.standing import record_of

blueprint = Blueprint("workers", __name__)


@blueprint.get("/campaigns/<int:campaign_id>/workers")
def listing(campaign_id: int) -> str:
    campaign = get_or_404(Campaign, campaign_id)
    took_part = sa.select(Submission.worker_id).where(
        Submission.campaign_id.in_([campaign.id, campaign.validation_id])
    )
    query = sa.select(Worker).where(Worker.id.in_(took_part)).order_by(Worker.id.desc())
    if name := request.args.get("name", "").strip():
        query = query.where(erasure.is_named(name))
    page = paged(query)
    records = record_of([worker.id for worker in page])
    return render_template("dashboard/workers.html", campaign=campaign, page=page, records=records)


@blueprint.post("/campaigns/<int:campaign_id>/workers/<int:worker_id>/erase")
def erase(campaign_id: int, worker_id: int) -> ResponseReturnValue:
    worker = get_or_404(Worker, worker_id)
    if "confirmed" not in request.form:
        raise Refused("Tick the box to confirm. Erasing cannot be undone.")
    erasure.erase(worker)
    audit(f"erased {worker.pseudonym}")
    db.session.commit()
    flash(f"Erased {worker.pseudonym}.")
    return redirect(url_for(".listing", campaign_id=campaign_id), 303)
