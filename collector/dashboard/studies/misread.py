"""The turns that a study's agents misread, and sending them to validation."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from collector.dashboard.common import get_or_404, paged, saved
from collector.dashboard.studies.overview import PREFIX, study_or_404
from collector.models.studies import StudyTurn
from collector.work.study import corrections
from collector.work.study.faults import contradictions

blueprint = Blueprint("misread", __name__, url_prefix=f"{PREFIX}/misread")


@blueprint.get("")
def listing(campaign_id: int) -> str:
    study, handled = study_or_404(campaign_id), request.args.get("view") == "handled"
    page = paged(corrections.misread(study, handled))
    guesser = corrections.guesser_for(study)
    return render_template(
        "dashboard/studies/misread.html",
        study=study,
        campaign=study.campaign,
        page=page,
        handled=handled,
        meanings={turn.id: guesser.meanings(turn) for turn in page},
        contradictions=contradictions,
    )


@blueprint.post("")
def send_all(campaign_id: int) -> ResponseReturnValue:
    study = study_or_404(campaign_id)
    waiting = corrections.count_waiting(study)
    turns, sentences = corrections.send_all(study)
    flash(f"Turns sent to validation: {turns:,}. Their likely meanings to check: {sentences:,}.")
    if waiting > turns:
        flash(
            f"Turns that repeat another or have no likely meaning: {waiting - turns:,}. You can "
            "still choose their meanings under Misread, “Sent or ignored”."
        )
    return redirect(url_for("dashboard.studies.show", campaign_id=campaign_id), 303)


@blueprint.post("/<int:turn_id>")
def handle(campaign_id: int, turn_id: int) -> ResponseReturnValue:
    turn = get_or_404(StudyTurn, turn_id)
    if turn.dialogue.arm.study_id != campaign_id:
        abort(404)
    view = "handled" if turn.handled else None
    if request.form.get("action") == "ignore":
        turn.handled = True
    elif corrections.send_one(turn, request.form.get("meaning", "")):
        flash("Sent to validation.")
    else:
        flash("It was sent with that meaning already.")
    return saved(url_for(".listing", campaign_id=campaign_id, view=view))
