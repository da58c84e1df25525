"""The home page: what to do next, and how far the latest work is."""

from flask import Blueprint, render_template

from collector.dashboard.advice import next_steps
from collector.library import newest_first
from collector.models.library import StoredDataset, StoredRun
from collector.sentences.progress import funnel
from collector.work.campaigns import collections
from collector.work.study.creating import studies

blueprint = Blueprint("home", __name__)


@blueprint.get("/")
def show() -> str:
    datasets, runs, all_studies = newest_first(StoredDataset), newest_first(StoredRun), studies()
    funnels = [(campaign, funnel(campaign)) for campaign in collections()]
    return render_template(
        "dashboard/home.html",
        steps=list(next_steps(datasets, funnels, runs, all_studies)),
        collections=funnels,
        datasets=datasets,
        runs=runs,
        studies=all_studies,
    )
