"""Workers' pages. The token in the address is the only credential, so they need no cookies.

Every form posts to the page's own address, and gets the next page back once it is committed.
"""

from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from collector.database import Json, db, lock
from collector.errors import Refused
from collector.models.campaigns import Campaign, Kind
from collector.models.tasks import LeaseState
from collector.models.workers import Submission
from collector.quality.checks import MAX_LENGTH
from collector.tasks import flow, leasing, marking
from collector.tasks.consent import consent_form, record_consent
from collector.tasks.terms import terms

blueprint = Blueprint("work", __name__, url_prefix="/work")
blueprint.app_context_processor(lambda: {"longest_sentence": MAX_LENGTH})
blueprint.add_app_template_global(marking.words)
blueprint.add_app_template_global(marking.reworded)


def submission_or_404(token: str) -> Submission:
    return flow.open_submission(token) or abort(404, "This link is not valid. Is it complete?")


@blueprint.route("/<token>", methods=["GET", "POST"])
def show(token: str) -> ResponseReturnValue:
    submission = submission_or_404(token)
    form = request.form.to_dict()
    if form.get("action") == "finish":
        flow.leave(submission)
    page: dict[str, Any] = {}
    for stage in (_consent, _practice, _task):
        if submission.outcome is None and not page:
            page = stage(submission, form)
    db.session.commit()
    if slow := page.get("slow"):
        slow()
        lock(submission)
        page = {} if submission.outcome else _task(submission, {})
        db.session.commit()
    if submission.outcome is not None:
        return redirect(url_for("finish.show", token=token), 303)
    html = render_template(
        f"work/{page.pop('page')}.html", submission=submission, campaign=submission.campaign, **page
    )
    return html, 422 if page.get("error") else 200


@blueprint.post("/<token>/draft")
def autosave(token: str) -> ResponseReturnValue:
    held = leasing.held_by(submission_or_404(token))
    form = request.form.to_dict()
    if held and form.get("step") == flow.step_name(*held):
        number = request.form.get("draft_number", 0, type=int)
        leasing.save_draft(held[0], min(number, 10**9), form)
    db.session.commit()
    return "", 204


def preview(campaign: Campaign) -> str:
    """A task as a worker would see it, with nothing leased and nothing to send."""
    prompt = (campaign.briefing["practice"] or [campaign.briefing["example"]])[0]
    return render_template(
        f"work/{campaign.kind}.html", campaign=campaign, prompt=prompt, form={}, preview=True
    )


def _consent(submission: Submission, form: Json) -> dict[str, Any]:
    if submission.consented_at is not None:
        return {}
    campaign, error = submission.campaign, None
    if form.get("action") == "consent":
        try:
            record_consent(submission, form.get("version", ""))
            return {}
        except Refused as refusal:
            error = refusal
    version = consent_form(campaign).version
    return {"page": "consent", "terms": terms(campaign), "version": version, "error": error}


def _practice(submission: Submission, form: Json) -> dict[str, Any]:
    if not submission.practice_left:
        return {}
    campaign = submission.campaign
    exercises = campaign.briefing["practice"]
    prompt, step = exercises[-submission.practice_left], f"practice.{submission.practice_left}"
    place = len(exercises) - submission.practice_left + 1, len(exercises)
    page = {"page": campaign.kind, "prompt": prompt, "step": step, "practice": place, "form": {}}
    if form.get("step") == step:
        page["form"] = form
        try:
            page["feedback"] = flow.WORK[campaign.kind].practise(prompt, form)
            submission.practice_left -= 1
        except Refused as refusal:
            page["error"] = refusal
    return page


def _task(submission: Submission, form: Json) -> dict[str, Any]:
    held = leasing.held_by(submission)
    page: dict[str, Any] = {}
    current = held and form.get("step") == flow.step_name(*held) and not submission.worker.stopped
    # In a study, skipping would let a worker choose their targets and agents.
    skips = form.get("action") == "skip" and submission.campaign.kind is not Kind.STUDY
    try:
        if held and current and skips:
            leasing.give_back(*held, LeaseState.SKIPPED)
            held = None
        elif held and current:
            page["form"] = form  # stays on the page if it is refused
            held = flow.answer(submission, held, form)
            del page["form"]
        elif "step" in form:
            flow.explain_stale(submission, form["step"])
    except Refused as refusal:
        page["error"] = refusal
    held = flow.next_task(submission, held)
    if held is None:
        return {"page": "waiting", "error": page.get("error")}
    lease, task = held
    db.session.flush()
    return {
        "page": submission.campaign.kind,
        "step": flow.step_name(lease, task),
        "draft_number": lease.draft_number,
        "form": lease.draft or {},
        **flow.WORK[submission.campaign.kind].show(submission, task),
        **page,
    }
