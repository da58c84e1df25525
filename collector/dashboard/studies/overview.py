"""Sizing and creating a study, following it, and downloading its data."""

from typing import Any

from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue

from collector.core.database import db
from collector.dashboard import drafts
from collector.dashboard.common import download_of, get_or_404, noting
from collector.library import newest_first
from collector.models.campaigns import Campaign
from collector.models.library import StoredRun
from collector.models.studies import Study
from collector.sentences.progress import funnel
from collector.tasks.leasing import tasks_wanted
from collector.work.study import exports, sizing
from collector.work.study.corrections import count_waiting
from collector.work.study.creating import studies
from collector.work.study.kind import StudyWork
from collector.work.study.outcomes import count_finished
from collector.work.study.settings import MOST_AGENTS, Design, StudySettings
from trainer.common.wording import counted

PREFIX = "/studies/<int:campaign_id>"
ASSUMED = ["baseline", "difference", "power"]  # of a design, and no part of a study

blueprint = Blueprint("studies", __name__, url_prefix="/studies")


def study_or_404(campaign_id: int) -> Study:
    return db.session.get(Study, get_or_404(Campaign, campaign_id).id) or abort(404)


@blueprint.app_template_filter()
def points(difference: float) -> str:
    """A difference of proportions, in percentage points."""
    return counted(round(100 * difference, 6), "point")


@blueprint.get("")
def listing() -> str:
    return render_template(
        "dashboard/studies/listing.html",
        studies=[(each, count_finished(each), count_waiting(each)) for each in studies()],
        runs=newest_first(StoredRun),
    )


@blueprint.route("/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    """`?runs=FINGERPRINT&runs=...` ticks those runs."""
    return _settings_form(None)


@blueprint.route("/<int:campaign_id>/edit", methods=["GET", "POST"])
def edit(campaign_id: int) -> ResponseReturnValue:
    return _settings_form(study_or_404(campaign_id).campaign)


def _settings_form(edited: Campaign | None) -> ResponseReturnValue:
    current, entries = drafts.form_values(edited), request.form or request.args
    given: dict[str, Any] = {name: value for name, value in entries.items() if value}
    given = given | {"runs": entries.getlist("runs")} if entries else {"runs": []} | current
    errors: dict[str, str] = {}
    design = None
    with noting(errors):
        agents = min(max(2, len(given["runs"])), MOST_AGENTS)
        design = Design.model_validate(given | {"agents": agents})
    if request.method == "POST" and given.get("action") != "size":
        with noting(errors):
            settings = StudySettings.model_validate(given)
            if design:
                return drafts.save(StudyWork(), settings, edited)
    fields = [model.model_json_schema()["properties"] for model in (Design, StudySettings)]
    page = render_template(
        "dashboard/studies/new.html",
        fields=fields[0] | fields[1],
        runs=newest_first(StoredRun),
        ticked=given["runs"],
        edited=edited,
        current=current,
        assumed=ASSUMED,
        design=design,
        sizes=design and sizing.size_table(design),
        errors=errors,
    )
    return page, 422 if errors else 200


@blueprint.get("/<int:campaign_id>")
def show(campaign_id: int) -> str:
    study = study_or_404(campaign_id)
    design, validation = sizing.design_of(study), study.campaign.validation
    errors: dict[str, str] = {}
    with noting(errors):
        given = {name: request.args[name] for name in ASSUMED if request.args.get(name)}
        design = Design.model_validate(design.model_dump() | given)
    return render_template(
        "dashboard/studies/overview.html",
        study=study,
        campaign=study.campaign,
        finished=count_finished(study),
        misread=count_waiting(study),
        votes_wanted=validation and tasks_wanted(validation),
        funnel=funnel(study.campaign),
        fields=Design.model_json_schema()["properties"],
        assumed=ASSUMED,
        errors=errors,
        design=design,
        sizes=sizing.size_table(design),
        detects=sizing.smallest_difference(design, study.dialogues),
    )


@blueprint.get("/<int:campaign_id>/export/<what>.<any(jsonl, csv):file_format>")
def download(campaign_id: int, what: str, file_format: str) -> Response:
    study = study_or_404(campaign_id)
    if what not in exports.TABLES:
        abort(404)
    name = f"{'rehearsal-' * study.campaign.rehearsal}study-{study.id}-{what}"
    return download_of(exports.export(study, what, file_format), name, file_format)
