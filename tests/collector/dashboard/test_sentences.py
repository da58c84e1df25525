"""Finding just the sentences that were meant, and the review pages' refusals."""

import re
from html import unescape

import pytest
import sqlalchemy as sa

from collector.core.database import db
from collector.models.accounts import AuditEntry
from collector.models.sentences import Sentence
from collector.models.tasks import Task
from collector.sentences.harvest import harvest_new
from collector.sentences.prompts import prompt_for
from tests.collector.dashboard.pages import prepare, press
from tests.collector.people import rows
from trainer.language.turns import Schema

SAID = {
    "Thai": {"cuisine": "Thai"},
    "Italian": {"cuisine": "Italian"},
    "Mexican food in Denver": {"cuisine": "Mexican", "city": "Denver"},
    "something Thai": {"cuisine": "Thai"},
    "some Thai, 谢谢你": {"cuisine": "Thai"},
}


@pytest.fixture(autouse=True)
def templates(app, collect, arrive, researcher, sample_dataset):
    campaign = collect(dialogues=1)
    turns = [prompt_for(Schema(inform=v), sample_dataset.catalog.ontology) for v in SAID.values()]
    with app.app_context():
        own = sa.update(Task).filter_by(campaign_id=campaign.id)
        db.session.execute(own.values(content={"turns": turns}))
        db.session.commit()
    ann = arrive(campaign, "ann")
    for text in SAID:
        ann.write(text)
    researcher.post("/campaigns/1/sentences", verdict="accept", newest=len(SAID))
    with app.app_context():
        harvest_new()


def test_a_wording_or_a_word_finds_no_longer_one(app, researcher):
    def found(words):
        page = researcher.get(f"/campaigns/1/sentences?words={words}").html
        return re.findall(r'name="sentence" value="(\d+)"', page)

    assert found("some") == found("谢谢") == ["5"] and found("thing") == []
    link = re.search(r'href="([^"]*)">Find all with', researcher.get("/sentences/1").html)[1]
    researcher.get(unescape(link))
    reject_all = prepare(researcher, "Reject", newest=len(SAID), verdict="reject")
    assert "Rejected: 2." in reject_all().text and "Rejected: 2." in reject_all().text
    assert [each.text for each in rows(app, Sentence, status="rejected")] == ["Thai", "Italian"]
    assert len(rows(app, AuditEntry)) == 2


def test_a_refusal_appears_in_its_form_with_what_was_ticked(researcher):
    marks = {"mark:cuisine:16": "on", "mark:city:8": "on"}
    press(researcher.get("/sentences/3"), "Save as template", **marks)
    form = researcher.html.partition('/sentences/3/marks"')[2].partition("</form>")[0]
    assert "marked for two values" in form and form.count("checked") == 4
    press(researcher.get("/campaigns/1/sentences?words=thai"), "Reject", verdict="reject")
    assert "Nothing was ticked" in researcher.text and researcher.field("words") == "thai"
