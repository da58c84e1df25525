"""Creating a collection, following it, trying it as a worker, and downloading its data."""

import sqlalchemy as sa
from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from collector.core.database import db
from collector.dashboard import drafts
from collector.dashboard.common import LARGEST_ID, download_of, get_or_404, noting, paged
from collector.jobs import staging
from collector.library import newest_first
from collector.library.finding import versions_of
from collector.models.campaigns import Campaign, Kind
from collector.models.library import StoredDataset
from collector.models.workers import RESEARCHER
from collector.payments import costs
from collector.sentences import exports
from collector.sentences.aggregation import agreement
from collector.sentences.progress import coverage_map, funnel
from collector.sentences.verdicts import vote_table
from collector.tasks.submissions import find_worker, resume_or_start, work_url
from collector.work.campaigns import collection_of
from collector.work.preview import example
from collector.work.settings import CollectionSettings
from trainer.language.phrasebook import ENOUGH_COLLECTED

AGREEMENT_VOTES = 5000  # the latest

blueprint = Blueprint("campaigns", __name__, url_prefix="/campaigns")
blueprint.add_app_template_global(staging.latest_job, "latest_rehearsal")


@blueprint.get("")
def listing() -> str:
    writing = sa.select(Campaign).filter_by(kind=Kind.PARAPHRASE).order_by(Campaign.id.desc())
    page = paged(writing)
    return render_template("dashboard/campaigns.html", page=page, funnels=list(map(funnel, page)))


@blueprint.route("/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    return _settings_form(None)


@blueprint.route("/<int:campaign_id>/edit", methods=["GET", "POST"])
def edit(campaign_id: int) -> ResponseReturnValue:
    campaign = collection_of(get_or_404(Campaign, campaign_id))
    if campaign.kind is Kind.STUDY:
        return redirect(url_for("dashboard.studies.edit", campaign_id=campaign.id))
    return _settings_form(campaign)


def _settings_form(edited: Campaign | None) -> ResponseReturnValue:
    current, errors = drafts.form_values(edited), dict[str, str]()
    if request.method == "POST":
        with noting(errors):
            given = {name: value for name, value in request.form.items() if value or name != "seed"}
            return drafts.save(CollectionSettings.model_validate(given), edited)
    page = render_template(
        "dashboard/new_campaign.html",
        fields=CollectionSettings.model_json_schema()["properties"],
        datasets=newest_first(StoredDataset),
        edited=edited,
        current=current,
        errors=errors,
    )
    return page, 422 if errors else 200


@blueprint.get("/<int:campaign_id>")
def show(campaign_id: int) -> ResponseReturnValue:
    campaign = collection_of(get_or_404(Campaign, campaign_id))
    if campaign.kind is Kind.STUDY:
        return redirect(url_for("dashboard.studies.show", campaign_id=campaign.id))
    return render_template(
        "dashboard/campaign.html",
        campaign=campaign,
        funnel=funnel(campaign),
        agreement=agreement(vote_table(campaign.parts[-1], AGREEMENT_VOTES)),
        coverage=coverage_map(campaign),
        enough=ENOUGH_COLLECTED,
        newest=versions_of(campaign.dataset)[0],
        spend=costs.spend(campaign),
    )


@blueprint.get("/<int:campaign_id>/preview")
def preview(campaign_id: int) -> str:
    """A task as a worker would see it, with nothing leased and nothing to send."""
    campaign, facet = get_or_404(Campaign, campaign_id), request.args.get("facet")
    number = request.args.get("number", 0, type=int) % LARGEST_ID
    return render_template(
        f"work/{campaign.kind}.html",
        campaign=campaign,
        prompt=example(campaign, facet, number),
        form={},
        preview=True,
        facet=facet,
        number=number,
    )


@blueprint.post("/<int:campaign_id>/rehearse")
def rehearse(campaign_id: int) -> ResponseReturnValue:
    job = staging.start_rehearsal(get_or_404(Campaign, campaign_id), current_user.name)
    return redirect(url_for("dashboard.jobs.show", job_id=job.id), 303)


@blueprint.post("/<int:campaign_id>/try")
def try_out(campaign_id: int) -> ResponseReturnValue:
    """Work in a rehearsal, under the researcher's own name."""
    worker = find_worker(RESEARCHER, current_user.name, rehearsal=True)
    submission = resume_or_start(get_or_404(Campaign, campaign_id), worker)
    db.session.commit()
    return redirect(work_url(submission), 303)


@blueprint.get("/<int:campaign_id>/export/<what>.<any(json, jsonl, csv):file_format>")
def download(campaign_id: int, what: str, file_format: str) -> Response:
    if what not in exports.TABLES:
        abort(404)
    campaign = get_or_404(Campaign, campaign_id)
    scope = exports.find_scope(campaign.dataset.fingerprint, campaign.rehearsal)
    name = "rehearsal-" * campaign.rehearsal + what
    return download_of(exports.export(what, scope, file_format), name, file_format)
