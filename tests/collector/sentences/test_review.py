"""From accepted sentences to templates, exports and erasure."""

import csv
import io
import json
import os
import subprocess
import sys

import pytest
import sqlalchemy as sa

from collector.core.database import db
from collector.models.accounts import AuditEntry
from collector.models.sentences import Sentence, Status, Vote
from collector.models.tasks import Task
from collector.models.workers import Worker
from collector.sentences.harvest import harvest_new
from collector.sentences.prompts import prompt_for
from collector.tasks.leasing import tasks_wanted
from tests.collector.people import rows
from trainer.language.templates import TemplateSet, read_templates
from trainer.language.turns import Schema, Turn

THAI = {"inform": {"cuisine": "Thai"}}
VAGUE = "I want a Bangkok style place"
MARKS = {"mark:cuisine:9": "on", "mark:cuisine:17": "on"}


@pytest.fixture
def written(app, collect, arrive, sample_dataset):
    """A collection in which ann has written `text` for Thai cuisine."""

    def written(text, form=None, **settings):
        campaign = collect(dialogues=1, **settings)
        turns = [prompt_for(Schema(**THAI), sample_dataset.catalog.ontology)]
        with app.app_context():
            own = sa.update(Task).filter_by(campaign_id=campaign.id)
            db.session.execute(own.values(content={"turns": turns}))
            db.session.commit()
        arrive(campaign, "ann").write(text, **form or {})
        return campaign

    return written


@pytest.fixture
def accept(app, arrive):
    def accept(campaign, first=None, second=None):
        arrive(campaign.validation, "bob").vote(**first or {})
        arrive(campaign.validation, "cat").vote(**second or {})
        with app.app_context():
            harvest_new()
        return campaign

    return accept


def download(researcher, campaign, name):
    return researcher.get(f"/campaigns/{campaign.id}/export/{name}").html


def template_set(researcher, campaign):
    return TemplateSet.model_validate_json(download(researcher, campaign, "templates.json"))


def texts(researcher, campaign):
    return [template.text for template in template_set(researcher, campaign).templates]


def test_a_doubtful_sentence_waits_until_the_researcher_marks_it(app, written, accept, researcher):
    campaign = accept(written(VAGUE))
    assert texts(researcher, campaign) == []
    assert VAGUE in researcher.get(f"/campaigns/{campaign.id}/sentences?view=doubtful").text
    assert "Which words say Thai?" in researcher.get("/sentences/1").text

    researcher.post("/sentences/1/marks", **MARKS)
    assert texts(researcher, campaign) == ["I want a <CUISINE> place"]
    (alias,) = template_set(researcher, campaign).aliases
    assert (alias.value, alias.phrases[0].casefold()) == ("Thai", "bangkok style")

    researcher.post("/sentences/1/reject")
    assert template_set(researcher, campaign) == TemplateSet(templates=())
    researcher.post("/sentences/1/accept")
    assert texts(researcher, campaign) == ["I want a <CUISINE> place"]
    assert [entry.actor for entry in rows(app, AuditEntry)] == ["admin"] * 3


@pytest.mark.parametrize(
    ("second", "templates"), [(MARKS, ["I want a <CUISINE> place"]), ({"mark:cuisine:9": "on"}, [])]
)
def test_validators_marks_stand_if_two_agree(written, accept, researcher, second, templates):
    assert texts(researcher, accept(written(VAGUE), MARKS, second)) == templates


@pytest.mark.parametrize("marked", [False, True], ids=["by validators", "by a researcher"])
def test_a_slot_that_fits_no_value_is_dropped_from_a_stored_template(
    app, written, accept, researcher, marked
):
    text = "I want a place that burns my tongue"
    marks = {f"mark:cuisine:{start}": "on" for start in (20, 26, 29)}
    campaign = accept(written(text), *[{} if marked else marks] * 2)
    if marked:
        researcher.post("/sentences/1/marks", **marks)
    with app.app_context():
        sentence = db.session.get(Sentence, 1)
        assert sentence.template["text"] == text
        sentence.template = {
            "text": "I want a place that <CUISINE>",
            "act": "inform",
            "facets": ["cuisine"],
        }
        db.session.commit()
    exported = template_set(researcher, campaign)
    assert [(each.text, each.values) for each in exported.templates] == [(text, THAI["inform"])]
    assert exported.aliases[0].phrases == ("burns my tongue",)
    assert rows(app, Sentence)[0].template["text"] == text


def test_an_overruling_ends_the_voting_and_outlasts_votes_under_way(
    app, written, arrive, researcher
):
    campaign = written("Thai, please")
    bob = arrive(campaign.validation, "bob")
    researcher.post("/sentences/1/accept")
    assert not arrive(campaign.validation, "cat").has_task
    bob.vote(complete=False)
    assert rows(app, Sentence)[0].status is Status.ACCEPTED
    with app.app_context():
        assert tasks_wanted(campaign.validation) == 0


def test_a_paste_is_flagged_with_its_evidence_and_still_accepted(written, accept, researcher):
    campaign = accept(written("I am craving Thai food", {"keystrokes": 0, "pasted": 22}))
    evidence = "22 characters pasted and 0 keys pressed"
    assert evidence in researcher.get(f"/campaigns/{campaign.id}/sentences?view=flagged").text
    (row,) = map(json.loads, download(researcher, campaign, "turns.jsonl").splitlines())
    assert evidence in row["flags"]["pasted"] and row["status"] == "template"


def test_workers_text_stays_text(written, accept, arrive, researcher):
    text = '=1+1 <Up> x<y \\ "Thai" <script>alert(1)</script>'
    campaign = written(text, name="<b>Dinner</b>")
    bob = arrive(campaign.validation, "bob")
    assert bob.sentence == text and "<script>alert" not in bob.html and "<b>" not in bob.html
    accept(campaign)
    for page in (f"/campaigns/{campaign.id}/sentences", "/sentences/1"):
        assert text in researcher.get(page).text and "<script>alert" not in researcher.html
    (template,) = template_set(researcher, campaign).templates
    assert template.fill({"cuisine": "Thai"}) == text
    for table in ("turns", "templates"):
        content = download(researcher, campaign, f"{table}.csv").removeprefix("\ufeff")
        assert next(csv.DictReader(io.StringIO(content)))["text"].startswith("'=1+1")


def test_exports_are_labelled_turns_and_name_nobody(app, written, accept, researcher):
    campaign = accept(written("Some Thai, please"))
    turn = Turn.model_validate_json(download(researcher, campaign, "turns.jsonl"))
    assert (turn.inform, turn.spans) == (THAI["inform"], {"cuisine": (5, 9)})
    lines = download(researcher, campaign, "votes.jsonl").splitlines()
    voters = [worker.pseudonym for worker in rows(app, Worker)[1:]]
    assert [(row["worker"], row["answer"]) for row in map(json.loads, lines)] == [
        (voter, "yes") for voter in voters
    ]
    for name in ("turns.csv", "sentences.jsonl", "votes.csv"):
        assert not any(who in download(researcher, campaign, name) for who in ("ann", "bob", "cat"))


def test_rehearsals_never_mix_with_real_data(app, written, accept, researcher):
    real = accept(written("Real Thai food"))
    rehearsal = accept(written("Pretend Thai food", rehearsal=True))
    assert texts(researcher, real) == ["Real <CUISINE> food"]
    assert texts(researcher, rehearsal) == ["Pretend <CUISINE> food"]
    assert len(rows(app, Worker, external_id="ann")) == 2
    assert researcher.post(f"/campaigns/{real.id}/try").response.status_code == 422


def test_any_script_survives_the_commands_in_the_c_locale(written, accept, tmp_path, database_url):
    def run(*arguments):
        environment = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
        environment |= {"FACETALK_HOME": str(tmp_path / "home"), "DATABASE_URL": database_url or ""}
        command = [sys.executable, "-m", "collector", *arguments]
        return subprocess.run(command, env=environment, check=True, capture_output=True).stdout

    accept(written("“Thai” 好吃 🍜", name="Lab’s 晚餐 🍜"))
    assert "Lab’s 晚餐 🍜" in run("campaign", "list").decode()
    run("export", "templates", "--out", tmp_path / "out.json")
    assert read_templates(tmp_path / "out.json").templates[0].text == "“<CUISINE>” 好吃 🍜"


def test_erasing_a_writer_leaves_no_trace_of_their_words_or_id(app, written, arrive, researcher):
    campaign = written("Thai for Wilhelmina")
    arrive(campaign.validation, "bob").vote()
    cat = arrive(campaign.validation, "cat")
    assert "workers/1" in researcher.get(f"/campaigns/{campaign.id}/workers?name=ANN").html
    erase = f"/campaigns/{campaign.id}/workers/1/erase"
    assert researcher.post(erase).response.status_code == 422
    researcher.post(erase, confirmed="on")

    with app.app_context():
        everything = [
            db.session.execute(table.select()).all() for table in db.metadata.tables.values()
        ]
    assert "wilhelmina" not in str(everything).casefold() and "'ann'" not in str(everything)
    assert not cat.vote().has_task
    assert not rows(app, Vote)


def test_an_erased_validators_vote_is_bought_again(app, written, accept, arrive, researcher):
    campaign = accept(written("Thai, please"))
    researcher.post(f"/campaigns/{campaign.id}/workers/2/erase", confirmed="on")
    assert (len(rows(app, Vote)), texts(researcher, campaign)) == (1, [])
    arrive(campaign.validation, "dan").vote()
    assert texts(researcher, campaign) == ["<CUISINE>, please"]
