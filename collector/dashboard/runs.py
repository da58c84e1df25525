"""Training runs, uploading them, and comparing them."""

import sqlalchemy as sa
from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from collector import library, removing
from collector.core.database import db
from collector.core.errors import Refused
from collector.dashboard import upkeep
from collector.dashboard.common import audit, get_or_404, noting, paged, saved
from collector.dashboard.uploads import given_name, receiving
from collector.jobs import queue, training
from collector.jobs.settings import TrainingSettings
from collector.library import chat, finding
from collector.models.chats import Conversation
from collector.models.jobs import JobKind
from collector.models.library import StoredDataset, StoredRun
from collector.work.study.settings import MOST_AGENTS
from trainer.core.run_record import read_record

blueprint = Blueprint("runs", __name__, url_prefix="/runs")


@blueprint.get("")
def listing(error: str | None = None) -> str:
    return render_template(
        "dashboard/runs/listing.html",
        page=paged(sa.select(StoredRun).order_by(StoredRun.id.desc())),
        jobs=queue.unfinished(JobKind.TRAINING, JobKind.EVALUATION),
        datasets=_datasets(),
        shared_names=_shared_names(),
        error=error,
    )


@blueprint.route("/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    errors: dict[str, str] = {}
    if request.method == "POST":
        with noting(errors):
            settings = TrainingSettings.model_validate(request.form.to_dict())
            job = training.start_training(settings, current_user.name)
            return redirect(url_for("dashboard.jobs.show", job_id=job.id), 303)
    page = render_template(
        "dashboard/runs/new.html",
        fields=TrainingSettings.model_json_schema()["properties"],
        datasets=library.newest_first(StoredDataset),
        errors=errors,
    )
    return page, 422 if errors else 200


@blueprint.post("/upload")
def upload() -> ResponseReturnValue:
    with receiving() as files:
        if own := read_record(folder := files.folder()).settings.own_code:
            raise Refused(
                f"This run would have the server import {own[0]}, so it cannot be uploaded. "
                "The operator can add it with `python -m collector add run`."
            )
        run = library.add_run(folder, given_name())
    audit(f"Added {run.described}")
    return saved(url_for(".show", run_id=run.id), f"This run is stored as “{run.name}”.")


@blueprint.get("/<int:run_id>")
def show(run_id: int) -> str:
    run = get_or_404(StoredRun, run_id)
    chats = chat.past_chats(run).with_only_columns(sa.func.count(Conversation.id)).order_by(None)
    return render_template(
        "dashboard/runs/run.html",
        run=run,
        datasets=_datasets(),
        namesakes=finding.named(StoredRun, run.name),
        chats=db.session.scalar(chats),
        uses=removing.uses_of_run(run),
    )


@blueprint.post("/<int:run_id>/rename")
def rename(run_id: int) -> ResponseReturnValue:
    return upkeep.rename(get_or_404(StoredRun, run_id), url_for(".show", run_id=run_id))


@blueprint.post("/<int:run_id>/delete")
def delete(run_id: int) -> ResponseReturnValue:
    return upkeep.delete(StoredRun, run_id, removing.delete_run)


@blueprint.post("/<int:run_id>/measure")
def measure(run_id: int) -> ResponseReturnValue:
    job = training.start_measuring(get_or_404(StoredRun, run_id))
    return redirect(url_for("dashboard.jobs.show", job_id=job.id), 303)


@blueprint.get("/compare")
def compare() -> ResponseReturnValue:
    chosen = sa.select(StoredRun).where(StoredRun.fingerprint.in_(request.args.getlist("runs")))
    runs = db.session.scalars(chosen.order_by(StoredRun.id)).all()
    if not 2 <= len(runs) <= MOST_AGENTS:
        return listing(f"Tick 2 to {MOST_AGENTS} runs to compare."), 422
    records = [run.record for run in runs]
    stages = dict.fromkeys(stage for record in records for stage in record.curves)
    return render_template(
        "dashboard/runs/compare.html",
        runs=runs,
        records=records,
        curves={stage: [record.curves.get(stage, []) for record in records] for stage in stages},
        datasets=_datasets(),
    )


def _shared_names() -> set[str]:
    shared = sa.select(StoredRun.name).group_by(StoredRun.name).having(sa.func.count() > 1)
    return set(db.session.scalars(shared))


def _datasets() -> dict[str, StoredDataset]:
    return {dataset.fingerprint: dataset for dataset in library.newest_first(StoredDataset)}
