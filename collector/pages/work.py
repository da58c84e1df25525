"""Workers' pages. The token in the address is the only credential, so they need no cookies.

Every form posts to the page's own address, and gets the next page back once it is committed.
"""

from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from collector.core.database import Json, db, lock
from collector.core.errors import Refused
from collector.models.campaigns import Campaign
from collector.models.tasks import LeaseState
from collector.models.workers import PlaceState, Submission
from collector.pages import drafts, terms
from collector.pages.terms import consent_form, record_consent
from collector.payments import admission
from collector.sentences import marking
from collector.sentences.writing import MAX_LENGTH
from collector.tasks import leasing, places
from collector.work import flow
from collector.work.registry import kind_of

blueprint = Blueprint("work", __name__, url_prefix="/work")
blueprint.app_context_processor(lambda: {"longest_sentence": MAX_LENGTH})
blueprint.add_app_template_global(marking.words)


def submission_or_404(token: str) -> Submission:
    return flow.open_submission(token) or abort(404, "This link is not valid. Is it complete?")


@blueprint.route("/<token>", methods=["GET", "POST"])
def show(token: str) -> ResponseReturnValue:
    submission, form = submission_or_404(token), request.form.to_dict()
    page = _page(submission, form)
    db.session.commit()
    if slow := page.get("slow"):
        slow()
        lock(submission)
        page = _task(submission, flow.current(submission), {})
        db.session.commit()
    if not page:
        return redirect(url_for("finish.show", token=token), 303)
    html = render_template(
        f"work/{page.pop('page')}.html",
        submission=submission,
        campaign=submission.campaign,
        unsent=drafts.unsent(submission, page.get("step")),
        **page,
    )
    return html, 422 if page.get("error") else 200


@blueprint.post("/<token>/draft")
def autosave(token: str) -> ResponseReturnValue:
    submission = submission_or_404(token)
    drafts.autosave(submission, request.form.to_dict())
    if held := leasing.held_by(submission):
        leasing.extend(held[0], submission.campaign)  # someone who is typing has not gone
    db.session.commit()
    return "", 204


def preview(campaign: Campaign) -> str:
    """A task as a worker would see it, with nothing leased and nothing to send."""
    prompt = kind_of(campaign).example(campaign)
    return render_template(
        f"work/{campaign.kind}.html", campaign=campaign, prompt=prompt, form={}, preview=True
    )


def _page(submission: Submission, form: Json) -> dict[str, Any]:
    """Act on the form, and say what to show. Nothing, for a place that is closed."""
    action = form.get("action")
    if action == "finish":
        drafts.keep(submission, form)
        places.close(submission, _state_on_leaving(submission))
        return {}
    # Someone who timed out or was reinstated never chose to go, so any request brings them back.
    returns = action == "resume" or submission.state in (PlaceState.AWAY, PlaceState.STOPPED)
    if returns and not (submission.is_working or submission.worker.stopped):
        db.session.commit()  # a launch is locked before its places
        admission.come_back(submission)
    held = flow.current(submission)
    drafts.keep(submission, form)  # after that query, which would write what an answer soon clears
    is_admitted = submission.is_working and not submission.worker.stopped
    before_tasks = is_admitted and (_consent(submission, form) or _practice(submission, form))
    return before_tasks or _task(submission, held, form)


def _state_on_leaving(submission: Submission) -> PlaceState:
    deal = terms.deal_of(submission)
    return flow.state_on_leaving(submission, can_wait=deal is not None and deal.in_shares)


def _consent(submission: Submission, form: Json) -> dict[str, Any]:
    if submission.consented_at is not None:
        return {}
    error = None
    if form.get("action") == "consent":
        try:
            record_consent(submission, form.get("version", ""))
            return {}
        except Refused as refusal:
            error = refusal
    told, version = terms.of_place(submission), consent_form(submission).version
    return {"page": "consent", "terms": told, "version": version, "error": error}


def _practice(submission: Submission, form: Json) -> dict[str, Any]:
    """An exercise that is sent again gets its feedback again, since nothing of it is stored."""
    campaign, left = submission.campaign, submission.practice_left
    exercises = campaign.briefing["practice"]
    repeated = form.get("step") == f"practice.{left + 1}" and bool(drafts.typed(form))
    number = min(left + repeated, len(exercises))  # counting down
    if not number:
        return {}
    prompt, step = exercises[-number], f"practice.{number}"
    page = _step(submission, step) | {
        "prompt": prompt,
        "practice": (len(exercises) - number + 1, len(exercises)),
    }
    if form.get("step") == step:
        try:
            page["feedback"] = kind_of(campaign).practise(prompt, form)
            submission.practice_left = number - 1
            drafts.settle(submission, form)
        except Refused as refusal:
            page["error"] = refusal
    return page


def _task(submission: Submission, held: leasing.Held | None, form: Json) -> dict[str, Any]:
    error = None
    if held and form.get("step") == flow.step_name(*held):
        try:
            held = _answer(submission, held, form)
            drafts.settle(submission, form)
        except Refused as refusal:
            error = refusal
    held = flow.next_task(submission, held)
    if held is None:
        return _waiting(submission) if submission.is_working else {}
    db.session.flush()
    lease, task = held
    return _step(submission, flow.step_name(lease, task)) | {
        "number": submission.done + (lease.state is LeaseState.HELD),
        "error": error,
        **kind_of(submission.campaign).show(submission, task),
    }


def _answer(submission: Submission, held: leasing.Held, form: Json) -> leasing.Held | None:
    if form.get("action") == "skip" and kind_of(submission.campaign).can_skip:
        leasing.give_back(held[0], LeaseState.SKIPPED)
        return None
    return flow.answer(submission, held, form)


def _step(submission: Submission, step: str) -> dict[str, Any]:
    return {
        "page": submission.campaign.kind,
        "step": step,
        "form": drafts.form_at(submission, step),
        "on_stopping": terms.on_stopping(submission, PlaceState.LEFT),
    }


def _waiting(submission: Submission) -> dict[str, Any]:
    state = _state_on_leaving(submission)
    submission.earned = places.earns_full_pay(submission, state)  # the page promises as much
    return {
        "page": "waiting",
        "on_its_way": kind_of(submission.campaign).is_on_its_way(submission.campaign),
        "on_stopping": terms.on_stopping(submission, state),
    }
