"""A study's results."""

from typing import NamedTuple

from flask import Blueprint, render_template, request

from collector import library
from collector.core.errors import Refused
from collector.dashboard.studies.overview import PREFIX, study_or_404
from collector.models.library import StoredRun
from collector.models.studies import Study
from collector.work.study.measures import LABELS
from collector.work.study.off_policy import OffPolicy, estimate_run
from collector.work.study.outcomes import Ending
from collector.work.study.results import FEW_WORKERS, Results, results_of, written, written_p

MOST_REPLAYED = 2000  # dialogues, within the time that a page may take
PLOTTED = ("success_rate", "average_return", "average_turns")

blueprint = Blueprint("study_results", __name__, url_prefix=PREFIX)


class Axis(NamedTuple):
    low: float
    high: float

    def place(self, number: float) -> str:
        return f"{100 * (number - self.low) / (self.high - self.low):.1f}%"


@blueprint.get("/results")
def show(campaign_id: int) -> str:
    study = study_or_404(campaign_id)
    results = results_of(study)
    estimate = refusal = None
    if run := request.args.get("run"):
        try:
            estimate = _estimate(study, run, results.dialogues)
        except Refused as error:
            refusal = str(error)
    dataset = study.campaign.dataset.fingerprint
    return render_template(
        "dashboard/studies/results.html",
        study=study,
        campaign=study.campaign,
        results=results,
        main=list(LABELS),
        endings=list(Ending),
        axes={measure: _axis(results, measure) for measure in PLOTTED},
        few_workers=results.workers < FEW_WORKERS,
        runs=[
            r for r in library.newest_first(StoredRun) if r.record.dataset_fingerprint == dataset
        ],
        estimate=estimate,
        refusal=refusal,
        written=written,
        written_p=written_p,
    )


def _estimate(study: Study, run: str, dialogues: int) -> OffPolicy:
    stored = library.find(StoredRun, run)
    if dialogues > MOST_REPLAYED:
        command = f"python -m collector study estimate {study.id} {stored.fingerprint}"
        raise Refused(f"This log takes too long for a page. Run: {command}")
    return estimate_run(study, stored)


def _axis(results: Results, measure: str) -> Axis:
    """From zero or below, between whole numbers."""
    numbers = [0.0, 1.0]
    for agent in results.agents:
        for figure in filter(None, (agent.people.get(measure), agent.simulated.get(measure))):
            numbers += [each for each in (figure.low, figure.mean, figure.high) if each]
    return Axis(min(numbers) // 1, -(-max(numbers) // 1))
