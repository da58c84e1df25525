"""A study's dialogues, with what the agent understood at each turn."""

from flask import Blueprint, abort, render_template, request
from sqlalchemy.orm import joinedload, selectinload

from collector.dashboard.common import get_or_404, paged
from collector.dashboard.studies.overview import PREFIX, study_or_404
from collector.models.studies import Arm, Dialogue
from collector.work.study.faults import contradictions
from collector.work.study.outcomes import ENDING, Ending, dialogues_of, outcomes

blueprint = Blueprint("transcripts", __name__, url_prefix=f"{PREFIX}/transcripts")


@blueprint.get("")
def listing(campaign_id: int) -> str:
    study = study_or_404(campaign_id)
    query = dialogues_of(study, Dialogue).options(
        selectinload(Dialogue.turns), joinedload(Dialogue.worker)
    )
    if agent := request.args.get("agent"):
        query = query.where(Arm.name == agent)
    if ending := request.args.get("ending"):
        query = query.where(ENDING.in_([ending]))
    page = paged(query.order_by(Dialogue.id.desc()))
    scores = outcomes(study, Dialogue.id.in_([dialogue.id for dialogue in page]))
    return render_template(
        "dashboard/studies/transcripts.html",
        study=study,
        campaign=study.campaign,
        page=page,
        scores=scores.to_dict("index"),
        endings=list(Ending),
    )


@blueprint.get("/<int:dialogue_id>")
def show(campaign_id: int, dialogue_id: int) -> str:
    study, dialogue = study_or_404(campaign_id), get_or_404(Dialogue, dialogue_id)
    scores = outcomes(study, Dialogue.id == dialogue.id).to_dict("index") or abort(404)
    return render_template(
        "dashboard/studies/transcript.html",
        study=study,
        campaign=study.campaign,
        dialogue=dialogue,
        score=scores[dialogue.id],
        contradictions=contradictions,
    )
