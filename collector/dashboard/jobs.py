"""Following a job, cancelling it, and starting it again."""

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from collector.core.database import db
from collector.dashboard.common import audit, get_if_there, get_or_404
from collector.jobs import queue
from collector.models.jobs import Job, JobState

blueprint = Blueprint("jobs", __name__, url_prefix="/jobs/<int:job_id>")


@blueprint.get("")
def show(job_id: int) -> str:
    return render_template("dashboard/job.html", job=get_or_404(Job, job_id))


@blueprint.post("/<any(cancel, resume):action>")
def steer(job_id: int, action: str) -> ResponseReturnValue:
    job = get_or_404(Job, job_id)
    (queue.cancel if action == "cancel" else queue.resume)(job, current_user.name)
    db.session.commit()
    if job.state is JobState.DONE:
        flash("It had already finished, so nothing was changed.")
    return redirect(url_for(".show", job_id=job_id), 303)


@blueprint.post("/discard")
def discard(job_id: int) -> ResponseReturnValue:
    if job := get_if_there(Job, job_id):
        queue.discard(job)
        audit(f"Discarded the {job.kind} of {job.name}")
        db.session.commit()
    flash("The job is discarded.")
    if job and job.campaign_id:
        return redirect(url_for("dashboard.campaigns.show", campaign_id=job.campaign_id), 303)
    return redirect(url_for("dashboard.runs.listing"), 303)
