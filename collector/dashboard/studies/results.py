"""A study's results."""

from typing import NamedTuple

from flask import Blueprint, render_template

from collector.dashboard.studies.common import PREFIX, study_or_404
from collector.study.measures import LABELS
from collector.study.outcomes import Ending
from collector.study.results import FEW_WORKERS, Results, results_of, written, written_p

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
    return render_template(
        "dashboard/studies/results.html",
        study=study,
        campaign=study.campaign,
        results=results,
        main=list(LABELS),
        endings=list(Ending),
        axes={measure: _axis(results, measure) for measure in PLOTTED},
        few_workers=results.workers < FEW_WORKERS,
        written=written,
        written_p=written_p,
    )


def _axis(results: Results, measure: str) -> Axis:
    """From zero or below, between whole numbers."""
    numbers = [0.0, 1.0]
    for agent in results.agents:
        for figure in filter(None, (agent.people.get(measure), agent.simulated.get(measure))):
            numbers += [each for each in (figure.low, figure.mean, figure.high) if each]
    return Axis(min(numbers) // 1, -(-max(numbers) // 1))
