"""Reading what was collected, overruling verdicts, and marking the values of doubtful sentences."""

import sqlalchemy as sa
from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy.orm import joinedload

from collector import harvest
from collector.dashboard.common import audit, get_or_404, paged
from collector.database import db
from collector.models.campaigns import Campaign
from collector.models.sentences import Sentence, Status
from collector.models.tasks import Task
from collector.quality.verdicts import overrule
from collector.tasks.marking import marked_spans
from trainer.data.spec import placeholder_name
from trainer.errors import InputError
from trainer.language.templates import Template

VIEWS = {
    "all": sa.true(),
    "templates": Sentence.status == Status.TEMPLATE,
    "doubtful": Sentence.status == Status.DOUBTFUL,
    "waiting": Sentence.status == Status.PENDING,
    "rejected": Sentence.status == Status.REJECTED,
    "flagged": Sentence.flags.is_not(None),
}

blueprint = Blueprint("sentences", __name__)
blueprint.add_app_template_filter(Template.model_validate, "as_template")
blueprint.add_app_template_filter(placeholder_name)


@blueprint.get("/campaigns/<int:campaign_id>/sentences")
def listing(campaign_id: int) -> str:
    campaign = get_or_404(Campaign, campaign_id)
    view = request.args.get("view", "all")
    query = (
        sa.select(Sentence).filter_by(campaign_id=campaign.id).where(VIEWS.get(view, sa.false()))
    )
    page = paged(query.options(joinedload(Sentence.worker)).order_by(Sentence.id.desc()))
    return render_template(
        "dashboard/sentences.html", campaign=campaign, page=page, view=view, views=VIEWS
    )


@blueprint.get("/sentences/<int:sentence_id>")
def review(sentence_id: int, error: InputError | None = None) -> str:
    sentence = get_or_404(Sentence, sentence_id)
    proposed = [vote.spans for vote in sentence.votes if vote.counted and vote.spans]
    spans = {
        facet: span for marks in [*proposed, sentence.spans or {}] for facet, span in marks.items()
    }
    return render_template(
        "dashboard/review.html",
        sentence=sentence,
        campaign=sentence.campaign,
        prompt=db.session.get_one(Task, sentence.ballot_id).content,
        spans=spans,
        error=error,
    )


@blueprint.post("/sentences/<int:sentence_id>/marks")
def mark(sentence_id: int) -> ResponseReturnValue:
    sentence = get_or_404(Sentence, sentence_id)
    status = sentence.status
    try:
        harvest.mark(
            sentence, marked_spans(sentence.text, sentence.turn.acts, request.form.to_dict())
        )
    except InputError as error:
        return review(sentence_id, error), 422
    audit(f"marked the values of sentence {sentence.id}")
    flash("Saved as a template.")
    return _go_on(sentence, status)


@blueprint.post("/sentences/<int:sentence_id>/<any(accept, reject):verdict>")
def decide(sentence_id: int, verdict: str) -> ResponseReturnValue:
    sentence = get_or_404(Sentence, sentence_id)
    status = sentence.status
    overrule(sentence, accept=verdict == "accept")
    audit(f"{verdict}ed sentence {sentence.id}")
    flash(f"Sentence {verdict}ed. This does not change anyone's pay.")
    return _go_on(sentence, status)


def _go_on(sentence: Sentence, was: Status) -> ResponseReturnValue:
    """From one doubtful sentence to the next, so that a review is one pass."""
    db.session.commit()
    following: int | None = sentence.id
    if was is Status.DOUBTFUL:
        doubtful = sa.select(Sentence.id).filter_by(campaign_id=sentence.campaign_id, status=was)
        following = db.session.scalar(doubtful.order_by(Sentence.id.desc()).limit(1))
    if following is None:
        return redirect(
            url_for(".listing", campaign_id=sentence.campaign_id, view="templates"), 303
        )
    return redirect(url_for(".review", sentence_id=following), 303)
