"""Reading what was collected, overruling verdicts, and marking the values of doubtful sentences."""

import sqlalchemy as sa
from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy.orm import selectinload

from collector.core.database import db
from collector.core.errors import Refused
from collector.dashboard.common import LARGEST_ID, audit, get_or_404, paged
from collector.models.campaigns import Campaign
from collector.models.sentences import Sentence, Status
from collector.models.tasks import Task
from collector.sentences import harvest
from collector.sentences.marking import marked_spans
from collector.sentences.review import VIEWS, Search
from collector.sentences.verdicts import overrule, overrule_all
from trainer.data.spec import placeholder_name
from trainer.errors import reading
from trainer.language.templates import Template

OVERRULED_AT_ONCE = 2000  # before a commit, since workers' answers wait for it

blueprint = Blueprint("sentences", __name__)
blueprint.add_app_template_filter(Template.model_validate, "as_template")
blueprint.add_app_template_filter(placeholder_name)


@blueprint.get("/campaigns/<int:campaign_id>/sentences")
def listing(campaign_id: int) -> str:
    campaign = get_or_404(Campaign, campaign_id)
    search = _search()
    page = paged(search.within(campaign).options(selectinload(Sentence.worker)))
    newest = sa.select(sa.func.max(Sentence.id))
    return render_template(
        "dashboard/sentences.html",
        campaign=campaign,
        page=page,
        search=search,
        asked=search.model_dump(mode="json", exclude_defaults=True),
        views=VIEWS,
        newest=db.session.scalar(newest),
    )


@blueprint.post("/campaigns/<int:campaign_id>/sentences")
def decide_many(campaign_id: int) -> ResponseReturnValue:
    """Overrule the ticked sentences, or all that the search found when its page was shown."""
    campaign, search, form = get_or_404(Campaign, campaign_id), _search(), request.form
    verdict = {"accept": "Accepted", "reject": "Rejected"}.get(form.get("verdict", ""))
    if not verdict:
        raise Refused("Press Accept or Reject to say what becomes of the ticked sentences.")
    if not form.keys() & {"newest", "sentence"}:
        raise Refused("Nothing was ticked. Tick some sentences, or all that were found.")
    if "newest" in form:
        newest = min(form.get("newest", 0, type=int), LARGEST_ID)
        chosen = search.within(campaign).where(Sentence.id <= newest)
    else:
        ticked = [each for each in form.getlist("sentence", type=int) if abs(each) <= LARGEST_ID]
        chosen = Search().within(campaign).where(Sentence.id.in_(ticked))
    ids = sorted(db.session.scalars(chosen.with_only_columns(Sentence.id)))
    for start in range(0, len(ids), OVERRULED_AT_ONCE):
        some = ids[start : start + OVERRULED_AT_ONCE]
        overrule_all(some, accept=verdict == "Accepted")
        audit(f"{verdict} sentences of campaign {campaign.id}: {', '.join(map(str, some))}")
        db.session.commit()
    done = f"{verdict}: {len(ids):,}. This does not change anyone's pay."
    flash(done if ids else "Those sentences have left this list, so nothing has changed.")
    asked = search.model_dump(mode="json", exclude_defaults=True)
    return redirect(url_for(".listing", campaign_id=campaign_id, **asked), 303)


@blueprint.get("/sentences/<int:sentence_id>")
def review(sentence_id: int) -> str:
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
    )


@blueprint.post("/sentences/<int:sentence_id>/marks")
def mark(sentence_id: int) -> ResponseReturnValue:
    sentence = get_or_404(Sentence, sentence_id)
    status = sentence.status
    harvest.mark(sentence, marked_spans(sentence.text, sentence.turn.acts, request.form.to_dict()))
    audit(f"Marked the values of sentence {sentence.id}")
    flash("Saved as a template.")
    return _go_on(sentence, status)


@blueprint.post("/sentences/<int:sentence_id>/<any(accept, reject):verdict>")
def decide(sentence_id: int, verdict: str) -> ResponseReturnValue:
    sentence = get_or_404(Sentence, sentence_id)
    status = sentence.status
    overrule(sentence, accept=verdict == "accept")
    audit(f"{verdict.capitalize()}ed sentence {sentence.id}")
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


def _search() -> Search:
    with reading("The search"):
        return Search.model_validate({name: text for name, text in request.args.items() if text})
