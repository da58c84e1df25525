"""The home page: what to do next, and how far each collection is."""

from flask import Blueprint, render_template

from collector.campaigns import collections
from collector.library import newest_first
from collector.models.library import StoredDataset, StoredRun
from collector.progress import funnel

blueprint = Blueprint("home", __name__)


@blueprint.get("/")
def show() -> str:
    return render_template(
        "dashboard/home.html",
        collections=[(campaign, funnel(campaign)) for campaign in collections()],
        datasets=newest_first(StoredDataset),
        runs=newest_first(StoredRun),
    )
