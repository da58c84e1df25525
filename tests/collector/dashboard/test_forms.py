"""What all forms share: a repeat is harmless, and a refusal comes back in the form."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
import sqlalchemy as sa
from pydantic import BaseModel, Field, ValidationError

from collector.app import create_app
from collector.core.database import db
from collector.models.accounts import AuditEntry
from collector.models.invites import Invite
from collector.payments import launching
from collector.payments.plan import read_plan
from collector.work.campaigns import find_campaign
from tests.collector.dashboard.pages import crawl, filled, form_on, prepare, press
from tests.collector.dashboard.test_team import password_on
from tests.collector.databases import on_sqlite
from tests.collector.invariants import all_rows
from tests.collector.people import Researcher, Visitor, rows
from trainer.common.wording import counted
from trainer.errors import problems


def test_a_repeat_gets_the_first_answer_from_any_server(app, database_url, researcher):
    other = create_app(app.config["HOME"].folder, database_url)
    form = form_on(researcher.get("/accounts"), "Replace the password")
    cookie = researcher.client.get_cookie("facetalk").value

    def send(server):
        twin = Researcher(server)
        twin.client.set_cookie("facetalk", cookie)  # the first answer never reaches it
        twin.response = twin.client.post(form["action"], data=filled(form))
        return password_on(twin)

    with ThreadPoolExecutor() as pool:
        (password,) = set(pool.map(send, [app, other, app, other]))
    with other.app_context():
        db.engine.dispose()
    assert len(rows(app, AuditEntry)) == 1 and password not in str(all_rows(app))
    assert password_on(press(researcher.get("/accounts"), "Replace the password")) != password


@on_sqlite
def test_every_form_that_links_lead_to_is_safe_to_repeat(
    app, collect, open_study, researcher, jobs_held
):
    campaign = collect(dialogues_per_bundle=1)
    open_study(draft=True, dialogues=4)
    with app.app_context():
        plan = read_plan({"pay": "2", "minutes": "5", "budget": "20"})
        writing = find_campaign(campaign.id)
        launching.confirm(writing, launching.estimate(writing, plan), "admin")
        db.session.commit()
    researcher.post(f"/campaigns/{campaign.id}/links", names="ann").post("/accounts", name="ada")
    Visitor.invited(app, rows(app, Invite)[0]).get_ready().write_dialogue()
    researcher.post("/runs/1/measure")

    routes, forms = app.url_map.bind("localhost"), {}
    for address, page in crawl(app, researcher):
        for form in page.select("main form[method=post]:not([hidden])"):
            action, fields = form.get("action", address), filled(form)
            assert fields["form_key"] and fields["form_page"] == address
            for control in form.select("[required][name]"):
                fields[control["name"]] = fields.get(control["name"]) or "30"
            forms[routes.match(urlsplit(action).path, "POST")[0]] = action, fields

    changed = 0
    for action, fields in sorted(forms.values(), key=lambda form: form[0].endswith("delete")):
        before = all_rows(app)
        first, after = researcher.client.post(action, data=fields), all_rows(app)
        second = researcher.client.post(action, data=fields)
        assert (second.status_code, second.location) == (first.status_code, first.location), action
        assert all_rows(app) == after, action
        assert second.location or "Log out" in second.text  # no bare page
        changed += after != before
    assert changed >= 15


@on_sqlite
def test_a_changed_form_is_a_new_request_and_an_interrupted_one_is_not(
    app, researcher, monkeypatch
):
    send = prepare(researcher.get("/accounts"), "Create the account", name="ada")
    assert password_on(send()) == password_on(send()) != password_on(send(name="bob"))
    remove = prepare(researcher, "Remove")
    assert "Removed ada." in remove().text and "Removed ada." in remove().text

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("collector.dashboard.team.listing", lambda **_: 1 / 0)
        send(name="cy")
    assert "was interrupted" in send(name="cy").text and len(rows(app, AuditEntry)) == 4


@on_sqlite
def test_a_refusal_comes_back_in_its_form_on_another_page(app, collect, arrive, researcher):
    campaign = collect()
    page = f"/campaigns/{campaign.id}/workers/{arrive(campaign, 'ann').worker_id}"
    researcher.get(page)
    for _ in range(2):  # the second time, from the page that the first left
        press(researcher, "Erase ")
        form = form_on(researcher, "Erase ")
        assert researcher.response.status_code == 422 and "Tick the box" in form.text
        assert form.find_parent("details").has_attr("open")

    block = prepare(researcher, "Block this worker", reason='<b>"rude"</b>')
    assert block(csrf_token="of an earlier login").response.status_code == 400
    form = form_on(researcher, "Block this worker")
    assert "send it again" in form.text and filled(form)["reason"] == '<b>"rude"</b>'
    block()
    assert 'Reason: <b>"rude"</b>' in block(csrf_token="stale").text  # the form is gone by now


@on_sqlite
def test_logging_in_returns_to_the_page_and_to_what_was_typed(app, researcher):
    password = password_on(researcher.post("/accounts", name="ada"))
    ada, phone = Researcher(app), Researcher(app).log_in("ada", password)
    press(ada.get("/audit?find=a b"), "Log in", name="ada", password="wrong")
    assert press(ada, "Log in", password=password).field("find") == "a b"
    for elsewhere in ("//example.org", "/\\example.org", "https://example.org", "/\t/example.org"):
        form = {"name": "ada", "password": password, "csrf_token": ada.field("csrf_token")}
        assert ada.client.post("/login", data=form | {"next": elsewhere}).location == "/"

    send = prepare(ada.get("/accounts"), "Create the account", name="Grace H.")
    cookie = ada.client.get_cookie("facetalk").value
    press(ada, "Log out").client.set_cookie("facetalk", cookie)
    assert send().response.status_code == 401 and "Log out" in phone.get("/").text
    assert ada.field("name") == ""  # which the other form has too
    press(ada, "Log in", name="ada", password="wrong")
    assert "Log out" in press(ada, "Log in", password=password).text
    assert "The password of Grace H." in press(ada, "Create the account").text


def test_plain_words():
    class Form(BaseModel):
        code: str = Field(pattern="^[A-Z]{2}$")
        name: str = Field(min_length=1)
        count: int
        size: float = Field(le=20_000)

    with pytest.raises(ValidationError) as invalid:
        Form(code="usa", name="", count="2.5", size=1e6)
    assert problems(invalid.value) == {
        "code": "cannot be 'usa', which is not written in the form asked for",
        "name": "cannot be empty",
        "count": "must be a whole number",
        "size": "must be at most 20,000",
    }
    assert (counted(1, "minute"), counted(1200, "person", "people")) == ("1 minute", "1,200 people")


def test_a_refused_form_is_refused_for_the_same_reason_again(app, collect, researcher):
    collect()
    with app.app_context():
        db.session.execute(sa.text("UPDATE campaign SET state = 'draft'"))
        db.session.commit()
    researcher.post("/campaigns/1/launch", action="price")
    researcher.post(
        "/campaigns/1/launch", action="confirm", confirmed=researcher.field("confirmed")
    )
    researcher.get("/campaigns/1/payments")
    form = {name: researcher.field(name) for name in ("form_key", "form_page")}
    for _ in range(2):
        researcher.post("/campaigns/1/payments/budget", budget="lots", **form)
        assert "is not an amount" in researcher.text
