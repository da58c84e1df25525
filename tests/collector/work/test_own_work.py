"""The kind of work in `examples/`, which Facetalk knows only through its registration."""

import pytest
from jinja2 import ChoiceLoader, DictLoader
from playwright.sync_api import expect

from collector import library
from collector.core.damage.finding import all_damage
from collector.core.database import db
from collector.models.campaigns import Campaign
from collector.models.invites import Invite
from collector.models.jobs import Job, JobState
from collector.models.payments import Payment
from collector.models.tasks import Task
from collector.payments import launching
from collector.payments.plan import read_plan
from collector.work.registry import KINDS, register
from examples.own_work import Describing, create_draft, read_answers
from tests.collector.core.test_damage import change
from tests.collector.databases import on_sqlite
from tests.collector.pages.test_browser import press
from tests.collector.people import Visitor, rows
from tests.collector.test_faults import command


@pytest.fixture(autouse=True)
def registered():
    kind = register(Describing())
    yield
    del KINDS[kind.name]


@pytest.fixture
def campaign(app, sample_dataset):
    with app.app_context():
        library.add_dataset(sample_dataset.folder, "food")
        choices = {"name": "Places", "contact": "the lab", "dataset": "food", "items": 4}
        campaign = Describing().create(choices)
        db.session.commit()
        return campaign


def texts(app):
    return [task.content["text"] for task in rows(app, Task)]


def test_a_worker_is_invited_works_is_paid_and_is_erased(app, campaign, researcher):
    with app.app_context():
        draft, plan = (
            db.session.get(Campaign, 1),
            read_plan({"pay": "2", "bonus": "1", "budget": "9"}),
        )
        estimate = launching.estimate(draft, plan)
        launching.confirm(draft, estimate, "admin")
        db.session.commit()
    assert estimate.places_needed == 2
    researcher.post("/campaigns/1/links", names="ann")

    ann = Visitor.invited(app, rows(app, Invite)[0])
    assert "Describe up to 2 items" in ann.reload().text
    assert f"What is {rows(app, Task)[0].content['title']} like?" in ann.consent().text
    assert "Write a few words first" in ann.send(text=" ").text
    assert "Task 2 of 2" in ann.send(text="Small and loud").text
    assert "You are paid $2.00, and a bonus of $1.00" in ann.send(text="Quiet").text
    assert texts(app) == ["Small and loud", "Quiet", "", ""]
    for page in ("/", "/campaigns"):
        assert "2 of 4 items" in researcher.get(page).text and "Validated" not in researcher.text

    worker = rows(app, Payment)[0].worker_id
    assert "Erased" in researcher.post(f"/campaigns/1/workers/{worker}/erase", confirmed="on").text
    assert not any(texts(app)) and all(task.open_slots == 1 for task in rows(app, Task))


def test_the_dashboard_shows_previews_rehearses_and_deletes_it(
    app, campaign, researcher, jobs_inline
):
    for page in ("", "/workers", "/payments", "/launch", "/manage", "/preview"):
        assert researcher.get(f"/campaigns/1{page}").response.status_code == 200, page
    assert "Places" in researcher.get("/campaigns").text
    assert "Launch the collection “Places”" in researcher.get("/").text
    assert "cannot be edited" in researcher.get("/campaigns/1/edit").text

    researcher.post("/campaigns/1/rehearse")
    assert rows(app, Job)[0].state is JobState.DONE
    assert list(map(bool, texts(app))) == [False] * 4 + [True] * 4
    assert "Deleted “Places”" in researcher.post("/campaigns/2/delete").text


def test_a_kind_that_nobody_registered_is_damage(app, campaign):
    change(app, "UPDATE campaign SET kind = 'lost'")
    with app.app_context():
        assert list(map(str, all_damage())) == ["campaign 1 (its kind has an unknown value)"]


@on_sqlite
def test_lists_name_a_kind_that_nobody_registered(app, campaign, researcher):
    home = app.config["HOME"].folder
    create_draft(home, "food")
    change(app, "UPDATE campaign SET kind = 'lost' WHERE id = 1")
    listed, named = command("campaign", "list", "--home", home), "campaign 1 (its kind has an"
    assert listed.exit_code and named in listed.stderr and listed.stdout.count("Places") == 1
    for page in ("/", "/campaigns"):
        assert named in researcher.get(page).text and "0 of 20 items" in researcher.text


@on_sqlite
def test_a_campaign_is_created_and_read_from_python(app, campaign):
    home = app.config["HOME"].folder
    assert create_draft(home, "food") == 2
    created = rows(app, Campaign)[1]
    assert created.consent.startswith("You will describe items")
    Visitor(app, created, "ann").consent().send(text="Quiet")
    assert [answer["text"] for answer in read_answers(home, 2)] == ["Quiet"]
    assert read_answers(home, 1) == []


RATING = """{% extends "work/task.html" %}{% block answer %}
<fieldset class="scale">{% for n in "12345" %}
<label><input type="radio" name="text" value="{{ n }}"><span>{{ n }}</span></label>
{% endfor %}</fieldset>
<label class="field">Why?<textarea name="comment"></textarea></label>{% endblock %}"""


@on_sqlite
def test_a_reload_restores_typed_text_and_leaves_radio_buttons_alone(app, campaign, open_page):
    own = DictLoader({"work/describing.html": RATING})
    app.jinja_env.loader = ChoiceLoader([own, app.jinja_env.loader])
    page = open_page(Visitor(app, campaign, "ann").consent().url)
    page.get_by_label("Why?").fill("Too loud")
    page.get_by_label("4").check()
    page.reload()
    expect(page.get_by_label("Why?")).to_have_value("Too loud")
    page.get_by_label("1", exact=True).check()
    press(page, "Send")
    expect(page.get_by_text("Task 2 of 2")).to_be_visible()
    assert texts(app)[0] == "1"
