"""Makes templates of accepted sentences. One that is in doubt waits for someone to mark it."""

from collections import Counter

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from collector.core.database import Json, db, lock
from collector.core.errors import Refused
from collector.library import open_dataset
from collector.models.campaigns import Campaign
from collector.models.library import StoredDataset
from collector.models.sentences import ACCEPTED, Sentence, Status, Vote
from collector.sentences.delexicalize.sentences import Outcome, delexicalize
from collector.sentences.delexicalize.templates import template_from_spans
from collector.sentences.marking import Span, reworded
from collector.sentences.prompts import Question, prompt_for
from collector.sentences.verdicts import VOTES_TO_DECIDE
from trainer.data.ontology import Ontology
from trainer.language.templates import Alias, Template, distinct
from trainer.language.turns import Turn

WINDOW = 2000  # sentences looked at together while serving; an export looks at all
WRITTEN_AT_ONCE = 200  # before a commit, since workers' answers wait for it


def harvest_new() -> None:
    """Delexicalize newly accepted sentences, with the doubtful and the latest as evidence."""
    fresh = sa.exists().where(
        Sentence.campaign_id == Campaign.id, Sentence.status == Status.ACCEPTED
    )
    pools = sa.select(Campaign.dataset_id, Campaign.rehearsal).where(fresh).distinct()
    for dataset_id, rehearsal in db.session.execute(pools).all():
        harvest(db.session.get_one(StoredDataset, dataset_id), rehearsal, WINDOW)


def harvest(dataset: StoredDataset, rehearsal: bool, limit: int | None = None) -> tuple[Alias, ...]:
    """Delexicalize the dataset's accepted sentences together, and commit. Returns their aliases."""
    ontology = open_dataset(dataset).catalog.ontology
    accepted = (
        sa.select(Sentence)
        .join(Campaign)
        .where(Campaign.dataset_id == dataset.id, Campaign.rehearsal == rehearsal)
        .where(Sentence.status.in_(ACCEPTED))
        .order_by(*(Sentence.status != status for status in ACCEPTED), Sentence.id.desc())
        .options(selectinload(Sentence.votes.and_(Vote.counted, Vote.spans.is_not(None))))
        .execution_options(populate_existing=True)
    )
    sentences = sorted(db.session.scalars(accepted.limit(limit)), key=lambda each: each.id)
    if not sentences:
        return ()
    result = delexicalize(ontology, [_with_marks(sentence, ontology) for sentence in sentences])
    for number, (sentence, outcome) in enumerate(zip(sentences, result.outcomes, strict=True), 1):
        # A window knows less than an export did, so it leaves templates as they are.
        if limit is None or sentence.status is not Status.TEMPLATE:
            _store(sentence, outcome)
        if number % WRITTEN_AT_ONCE == 0:
            db.session.commit()
    db.session.commit()
    return result.aliases


def mark(sentence: Sentence, spans: dict[str, Span]) -> None:
    """Make the template from a researcher's marks."""
    ontology = open_dataset(sentence.campaign.dataset).catalog.ontology
    template = template_from_spans(ontology, sentence.turn.model_copy(update={"spans": spans}))
    lock(sentence)
    if sentence.status not in ACCEPTED:
        raise Refused("Only an accepted sentence can become a template.")
    sentence.marked = True
    for name, value in _fields(template, spans, "").items():
        setattr(sentence, name, value)


def stored_templates(dataset_id: int, rehearsal: bool) -> tuple[Template, ...]:
    templates = (
        sa.select(Sentence.template)
        .join(Campaign)
        .where(Campaign.dataset_id == dataset_id, Campaign.rehearsal == rehearsal)
        .where(Sentence.status == Status.TEMPLATE)
        .order_by(Sentence.id)
    )
    return distinct(map(Template.model_validate, db.session.scalars(templates)))


def _store(sentence: Sentence, outcome: Outcome) -> None:
    found = _fields(outcome.template, outcome.spans, outcome.doubt)
    if sentence.marked:  # the marks stand; the template follows from them
        found = {"status": Status.TEMPLATE, "template": found["template"] or sentence.template}
    if any(getattr(sentence, name) != value for name, value in found.items()):
        as_read = Sentence.status.in_(ACCEPTED) & (Sentence.marked == sentence.marked)
        change = sa.update(Sentence).where(Sentence.id == sentence.id, as_read).values(found)
        db.session.connection().execute(change)


def _fields(template: Template | None, spans: dict[str, Span], doubt: str) -> Json:
    return {
        "status": Status.TEMPLATE if template else Status.DOUBTFUL,
        "template": template and template.model_dump(mode="json", exclude_defaults=True),
        "spans": {facet: list(span) for facet, span in spans.items()},
        "doubt": doubt or None,
    }


def _with_marks(sentence: Sentence, ontology: Ontology) -> Turn:
    """A researcher's marks stand. So do validators', where two agree on every reworded value."""
    turn = sentence.turn
    if sentence.marked:
        return turn
    marks = Counter(
        (facet, tuple(span))
        for vote in sentence.votes
        for facet, span in (vote.spans or {}).items()
    )
    agreed = {facet: span for (facet, span), count in marks.items() if count >= VOTES_TO_DECIDE}
    if agreed:
        question = Question(**prompt_for(turn, ontology), text=turn.text)
        if any(cue["facet"] not in agreed for cue in reworded(question)):
            agreed = {}
    return turn.model_copy(update={"spans": agreed})
