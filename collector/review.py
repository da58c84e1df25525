"""Finds the sentences that a researcher wants to look at, or to overrule all at once."""

import json
import re
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from collector.models.campaigns import Campaign
from collector.models.sentences import Sentence, Status
from collector.models.workers import Worker
from collector.quality.checks import tidy, wording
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

    def within(self, campaign: Campaign) -> sa.Select[Sentence]:
        query = sa.select(Sentence).where(Sentence.campaign_id == campaign.id, VIEWS[self.view])
        if self.facet or self.act:
            pair = f'{json.dumps(self.facet) if self.facet else ""}: "{self.act or ""}'
            query = query.where(Sentence.acts.contains(pair, autoescape=True))
        if self.worker:
            author = sa.select(Worker.id).filter_by(pseudonym=tidy(self.worker))
            query = query.where(Sentence.worker_id == author.scalar_subquery())
        typed = tidy(self.words)
        plain = re.sub(r"<\w+>", " ", typed)
        for word in wording(plain).split()[:MOST_WORDS]:
            query = query.where(Sentence.wording.contains(word, autoescape=True))
        if plain != typed:
            text = Sentence.template["text"].as_string()
            query = query.where(VIEWS["templates"], text.icontains(typed, autoescape=True))
        elif typed and not wording(typed):  # signs alone
            query = query.where(Sentence.text.contains(typed, autoescape=True))
        return query.order_by(Sentence.id.desc())
