"""Drafts and rehearsals: made once, previewed, edited, renamed and deleted."""

import json

import pytest
import sqlalchemy as sa
from click.testing import CliRunner

from collector.__main__ import main
from collector.core.database import db
from collector.dashboard.charts import axis
from collector.models.campaigns import Campaign
from collector.models.jobs import Job
from collector.models.library import StoredRun
from collector.models.studies import Study
from collector.models.tasks import Task
from collector.models.workers import Worker
from collector.work import drafts
from tests.collector.dashboard.pages import filled, form_on, prepare, press
from tests.collector.databases import on_sqlite
from tests.collector.invariants import all_rows
from tests.collector.people import Visitor, rows


def change(app, model, row_id, **values):
    with app.app_context():
        db.session.execute(sa.update(model).filter_by(id=row_id).values(**values))
        db.session.commit()


@pytest.fixture
def draft(app, collect):
    campaign = collect(dialogues=3, plain_acts=True, consent="One line.", seed=7)
    for part in campaign.parts:
        change(app, Campaign, part.id, state="draft")
    return campaign


@pytest.fixture
def run(app, database_url):
    options, environment = ["--home", app.config["HOME"].folder], {"DATABASE_URL": database_url}
    return lambda *words: CliRunner().invoke(main, [*map(str, words), *options], env=environment)


@on_sqlite
def test_a_second_click_makes_no_second_study_or_rehearsal(app, agents, researcher, jobs_held):
    runs = [each.fingerprint for each in rows(app, StoredRun)[:2]]
    settings = {"name": "Twice", "contact": "us", "runs": runs, "simulated_dialogues": 200}
    settings |= {"dialogues": 4, "dialogues_per_worker": 2}
    send = prepare(researcher.get("/studies/new"), "Create draft", **settings)
    assert send().html.count("Twice") == send().html.count("Twice")
    assert "a moment ago" in send(form_key="").text and len(rows(app, Study)) == 1
    for _ in range(2):  # by a new form each time
        press(researcher.get("/studies/1"), "Rehearse")
    assert len(rows(app, Job)) == 1 and len(rows(app, Study)) == 2
    assert "Scripted workers are at work" in researcher.post("/campaigns/4/delete").text
    assert "0 of 6" in send(dialogues=6).text and len(rows(app, Study)) == 3


def test_a_draft_collection_is_edited_renamed_and_deleted(app, draft, researcher, run):
    researcher.get(f"/campaigns/{draft.id}/edit")
    shown = filled(form_on(researcher, "Save the draft"))
    assert (shown["seed"], shown["consent"], shown["plain_acts"]) == ("7", "One line.", "on")
    older = prepare(researcher, "Save the draft", contact="an older form")
    assert "Must be at least 1." in press(researcher, "Save", dialogues=0, rule="weighted").text
    assert "0 of 1 dialogue " in press(researcher, "Save", dialogues=1, plain_acts=[]).text
    assert "edited after you opened" in older().text

    assert run("campaign", "edit", draft.id, "--votes-per-bundle", 9).exit_code == 0
    assert "cannot be empty" in run("campaign", "rename", draft.id, " ").output
    press(researcher.get(f"/campaigns/{draft.id}/manage"), "Rename", name="Lunch")
    writing, validation = rows(app, Campaign)
    assert (writing.id, writing.validation_id) == (draft.id, draft.validation_id)
    assert (writing.plain_acts, writing.contact, writing.name) == (False, "the lab", "Lunch")
    assert (validation.rule, validation.bundle_size, validation.name) == ("weighted", 9, "Lunch")
    assert len(rows(app, Task, campaign_id=draft.id)) == 1

    assert "Deleted “Lunch”" in press(researcher, "Delete for good").text
    assert not rows(app, Campaign) and not rows(app, Task)
    again = run("campaign", "create", "--name=a", "--contact=b", "--json", "--dialogues=1",
                "--dataset", draft.dataset.fingerprint)  # fmt: skip
    assert json.loads(again.stdout)["paraphrase"] > draft.validation_id  # old pages name nothing


@on_sqlite
def test_a_draft_study_is_edited_though_it_kept_no_settings(app, open_study, researcher, run):
    study = open_study(draft=True, questionnaire=True, questions="Fun?", history=2, list_length=5)
    change(app, Campaign, study.id, settings=None)
    press(researcher.get(f"/studies/{study.id}/edit"), "Save", dialogues=6, simulated_dialogues=200)
    assert "lists of 5" in researcher.text and rows(app, Study)[0].questions == ["Fun?"]
    assert run("study", "edit", study.id, "hasty-agent", "rule-agent", "--no-questionnaire").output
    assert "hasty-agent, rule-agent" in researcher.get(f"/studies/{study.id}").text
    with app.app_context():
        now = drafts.settings_of(db.session.get(Campaign, study.id))
    assert (now["dialogues"], now["history"], now["questionnaire"]) == (6, 2, False)


def test_a_rehearsal_goes_whole_and_real_work_stays(
    app, draft, open_study, researcher, jobs_inline, run, monkeypatch
):
    monkeypatch.setattr("collector.jobs.rehearsing.WORKERS", 1)
    launched = open_study(dialogues=4)
    Visitor(app, draft, "ann").get_ready().write()  # as an imported batch leaves a draft
    for campaign, reason in ((launched, "has been launched"), (draft, "real workers wrote")):
        assert reason in researcher.get(f"/campaigns/{campaign.id}/manage").text
        assert reason in researcher.post(f"/campaigns/{campaign.validation_id}/delete").text
        assert reason in researcher.get(f"/campaigns/{campaign.id}/edit").text
        assert reason in run("campaign", "delete", campaign.id, "--yes").output

    tables = set(db.metadata.tables) - {"audit_entry", "consent_form", "worker"}
    before = all_rows(app, *tables)
    for campaign in (draft, launched):
        assert "to the last page" in researcher.post(f"/campaigns/{campaign.id}/rehearse").text
        (job,) = rows(app, Job)
        result = run("campaign", "delete", job.campaign_id, "--yes")
        assert result.output.startswith("Deleted the"), result.output
    assert all_rows(app, *tables) == before
    assert [w.external_id for w in rows(app, Worker) if w.external_id != w.pseudonym] == ["ann"]


@on_sqlite
def test_a_preview_shows_any_facet_and_another_task(app, collect, open_study, researcher):
    for campaign in (*collect().parts, open_study(draft=True)):
        page = f"/campaigns/{campaign.id}/preview"

        def task():
            return researcher.html.partition("</header>")[2]

        for name, facet in campaign.dataset.outline.items():
            researcher.get(f"{page}?facet={name}")
            assert facet["label"] in task().rpartition('class="cue"')[2].partition("</aside")[0]
        seen = set()
        for _ in range(3):
            seen.add(task())
            following = filled(form_on(researcher, "Show another"))
            researcher.get(f"{page}?facet={following['facet']}&number={following['number']}")
        assert len(seen) == 3 and following["facet"] == name
    assert "has no facet 'hue'" in researcher.get(f"{page}?facet=hue").text


@on_sqlite
def test_cards_and_figures_say_what_is_so(app, collect, open_study, researcher, run, monkeypatch):
    for campaign in (collect(), open_study()):
        change(app, Campaign, campaign.id, state="closed")
    for page in ("/", "/campaigns"):
        assert "writing closed validation open" in researcher.get(page).text
    assert json.loads(run("study", "list", "--json").stdout)[0]["validation_state"] == "open"
    monkeypatch.setattr("collector.dashboard.studies.overview.count_finished", lambda _: 13)
    assert "chats closed validation open" in researcher.get("/studies").text
    assert "12 of 12 dialogues, and 1 more" in researcher.text
    assert "12 of 12, and 1 more" in researcher.get(f"/studies/{campaign.id}").text
    for shares in ([1, 1], [0, 0], [0.4, 1.2], [-0.1, 0.3]):
        ticks = axis(shares, of_proportions=True).ticks
        assert 0 <= ticks[0] < ticks[-1] <= 1
