"""Finds the sentences that a researcher wants to look at, or to overrule all at once."""

import json
import re
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlalchemy.orm import aliased

from collector.core.text import tidy, wording
from collector.models.campaigns import Campaign
from collector.models.sentences import Sentence, Status
from collector.models.workers import Worker
from collector.sentences.marking import UNSPACED
from trainer.language.turns import Act

VIEWS = {
    "all": sa.true(),
    "templates": Sentence.status == Status.TEMPLATE,
    "doubtful": Sentence.status == Status.DOUBTFUL,
    "waiting": Sentence.status == Status.PENDING,
    "rejected": Sentence.status == Status.REJECTED,
    "flagged": Sentence.flags.is_not(None),
}
MOST_WORDS = 20


class Search(BaseModel):
    view: Literal["all", "templates", "doubtful", "waiting", "rejected", "flagged"] = "all"
    words: str = Field("", max_length=1000)  # with a <PLACEHOLDER>, a piece of a template
    facet: str = ""
    act: Act | None = None
    worker: str = ""  # a pseudonym
    like: int | None = Field(None, ge=1, lt=2**31)  # a sentence, whose template the others share

    def within(self, campaign: Campaign) -> sa.Select[Sentence]:
        query = sa.select(Sentence).where(Sentence.campaign_id == campaign.id, VIEWS[self.view])
        if self.facet or self.act:
            pair = f'{json.dumps(self.facet) if self.facet else ""}: "{self.act or ""}'
            query = query.where(Sentence.acts.contains(pair, autoescape=True))
        if self.worker:
            author = sa.select(Worker.id).filter_by(pseudonym=tidy(self.worker))
            query = query.where(Sentence.worker_id == author.scalar_subquery())
        if self.like:
            query = query.where(_shares_template(self.like))
        typed = tidy(self.words)
        plain = re.sub(r"<\w+>", " ", typed)
        for word in wording(plain).split()[:MOST_WORDS]:
            # A placeholder may stand inside a word, and some scripts have no spaces.
            whole = plain == typed and not UNSPACED.search(word)
            piece = f" {word} " if whole else word
            query = query.where((" " + Sentence.wording + " ").contains(piece, autoescape=True))
        if plain != typed:
            text = Sentence.template["text"].as_string()
            query = query.where(VIEWS["templates"], text.icontains(typed, autoescape=True))
        elif typed and not wording(typed):  # signs alone
            query = query.where(Sentence.text.contains(typed, autoescape=True))
        return query.order_by(Sentence.id.desc())


def _shares_template(sentence_id: int) -> sa.ColumnElement[bool]:
    """The same text, saying the same: "sure" for parking is not "sure" for delivery."""
    model = aliased(Sentence)
    same = (
        model.template[part].as_string().is_not_distinct_from(Sentence.template[part].as_string())
        for part in ("text", "values")
    )
    alike = sa.exists().where(model.id == sentence_id, model.acts == Sentence.acts, *same)
    return Sentence.template.is_not(None) & alike
