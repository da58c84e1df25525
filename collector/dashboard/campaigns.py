"""Creating a collection, following it, trying it as a worker, and downloading its data."""

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from collector.dashboard import drafts
from collector.dashboard.common import LARGEST_ID, download_of, get_or_404, noting, paged, saved
from collector.jobs import rehearsing
from collector.library import newest_first
from collector.models.campaigns import Campaign
from collector.models.library import StoredDataset
from collector.models.workers import RESEARCHER
from collector.payments import costs
from collector.sentences import exports
from collector.sentences.progress import funnel
from collector.tasks.submissions import find_worker, resume_or_start, work_url
from collector.work.campaigns import collection_of
from collector.work.paraphrase.kind import ParaphraseWork
from collector.work.paraphrase.settings import CollectionSettings
from collector.work.registry import kind_of, listed_in

blueprint = Blueprint("campaigns", __name__, url_prefix="/campaigns")
blueprint.add_app_template_global(rehearsing.latest_job, "latest_rehearsal")
blueprint.add_app_template_global(costs.spend, "spend_of")


@blueprint.get("")
def listing() -> str:
    page = paged(listed_in("campaigns"))
    return render_template("dashboard/campaigns.html", page=page, funnels=list(map(funnel, page)))


@blueprint.route("/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    return _settings_form(None)


@blueprint.route("/<int:campaign_id>/edit", methods=["GET", "POST"])
def edit(campaign_id: int) -> ResponseReturnValue:
    campaign = collection_of(get_or_404(Campaign, campaign_id))
    if (editor := kind_of(campaign).editor) and editor != request.endpoint:
        return redirect(url_for(editor, campaign_id=campaign.id))
    return _settings_form(campaign)


def _settings_form(edited: Campaign | None) -> ResponseReturnValue:
    current, errors = drafts.form_values(edited), dict[str, str]()
    if request.method == "POST":
        with noting(errors):
            given = {name: value for name, value in request.form.items() if value or name != "seed"}
            return drafts.save(ParaphraseWork(), CollectionSettings.model_validate(given), edited)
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
    return kind_of(campaign).overview(campaign)


@blueprint.get("/<int:campaign_id>/preview")
def preview(campaign_id: int) -> str:
    """A task as a worker would see it, with nothing leased and nothing to send."""
    campaign, facet = get_or_404(Campaign, campaign_id), request.args.get("facet")
    number = request.args.get("number", 0, type=int) % LARGEST_ID
    return render_template(
        f"work/{campaign.kind}.html",
        campaign=campaign,
        prompt=kind_of(campaign).draw_example(campaign, facet, number),
        form={},
        preview=True,
        facet=facet,
        number=number,
    )


@blueprint.post("/<int:campaign_id>/rehearse")
def rehearse(campaign_id: int) -> ResponseReturnValue:
    job = rehearsing.start_rehearsal(get_or_404(Campaign, campaign_id), current_user.name)
    return redirect(url_for("dashboard.jobs.show", job_id=job.id), 303)


@blueprint.post("/<int:campaign_id>/try")
def try_out(campaign_id: int) -> ResponseReturnValue:
    """Work in a rehearsal, under the researcher's own name."""
    worker = find_worker(RESEARCHER, current_user.name, rehearsal=True)
    submission = resume_or_start(get_or_404(Campaign, campaign_id), worker)
    return saved(work_url(submission))


@blueprint.get("/<int:campaign_id>/export/<what>.<any(json, jsonl, csv):file_format>")
def download(campaign_id: int, what: str, file_format: str) -> Response:
    if what not in exports.TABLES:
        abort(404)
    campaign = get_or_404(Campaign, campaign_id)
    scope = exports.find_scope(campaign.dataset.fingerprint, campaign.rehearsal)
    name = "rehearsal-" * campaign.rehearsal + what
    return download_of(exports.export(what, scope, file_format), name, file_format)
