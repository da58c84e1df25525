"""What a worker typed is stored, or is on their screen with the true reason."""

from playwright.sync_api import expect

from collector.core.database import db
from collector.models.campaigns import Campaign
from collector.models.sentences import Sentence, Vote
from collector.models.workers import Worker
from collector.payments import launching
from collector.payments.invites import open_invite
from collector.payments.plan import Plan
from collector.sentences import standing
from tests.collector.databases import on_sqlite
from tests.collector.pages.test_browser import PHONE, enter, press
from tests.collector.people import Visitor, rows


def texts(app):
    return [sentence.text for sentence in rows(app, Sentence)]


def test_late_text_is_kept_while_nobody_has_taken_the_task(app, collect, arrive, stay_away):
    ann = arrive(collect(), "ann").write("first")
    ann.autosave(1, text="half a thought")
    stay_away()
    assert ann.reload().field("text") == "half a thought" and "not saved" not in ann.text
    stay_away()
    ann.write("a whole thought")
    assert texts(app) == ["first", "a whole thought"] and "not saved" not in ann.text


def test_late_text_is_shown_once_the_task_has_gone(app, collect, arrive, stay_away):
    campaign = collect(dialogues=2)
    ann = arrive(campaign, "ann")
    stay_away()
    arrive(campaign, "bob")
    ann.write("<b>too late</b>")
    for page in (ann.text, ann.reload().text):
        assert "while you were away, so this was not saved:<b>too late</b>" in page
    assert "too late" not in ann.write("in time").text and texts(app) == ["in time"]


def test_a_second_text_for_one_step_is_shown_beside_the_first(app, collect, arrive):
    ann = arrive(collect(dialogues_per_bundle=1), "ann")
    step = ann.field("step")
    ann.write("chep food", draft_number=1).autosave(1, step=step, text="chep f")  # overtaken
    assert "not saved" not in ann.write(" chep  food", step=step).text
    ann.write("cheap food", step=step)
    assert "saved “chep food” as your answer there, so this was not saved:cheap food" in ann.text
    while ann.has_task:
        step = ann.field("step")
        ann.write()
    assert "not saved:thanks a lot" in ann.write("thanks a lot", step=step).text
    assert ann.response.request.path.endswith("/finished")


def test_text_survives_practice_skipping_stopping_and_being_stopped(app, collect):
    ann = Visitor(app, collect(), "ann").consent()
    ann.autosave(1, text="a first try")
    assert ann.reload().field("text") == "a first try"
    step = ann.field("step")
    assert "Read yours again" in ann.write("a first try").write("a frist try", step=step).text
    ann.reload().write().reload()
    assert (
        "skipped that task, so this was not saved:no idea"
        in ann.send(action="skip", text="no idea").text
    )
    step = ann.field("step")
    ann.send(action="finish")
    assert "stopped early, so this was not saved:in a tab" in ann.write("in a tab", step=step).text
    assert ann.send(action="resume").field("text") == "in a tab"
    with app.app_context():
        standing.stop(db.session.get(Worker, ann.worker_id), "a test")
        db.session.commit()
    assert "were stopped, so this was not saved:my last" in ann.write("my last").text
    assert texts(app) == []


@on_sqlite
def test_in_a_browser_that_is_offline_or_loses_a_response(app, collect, arrive, open_page):
    page = open_page(arrive(collect(), "ann").url, **PHONE)
    page.context.set_offline(True)
    page.keyboard.type("typed in a tunel")
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("cannot tell whether")
    page.route("**/draft", lambda route: route.abort())
    page.context.set_offline(False)
    page.reload()
    expect(page.locator("#text")).to_have_value("typed in a tunel")

    page.once("dialog", lambda question: question.dismiss())
    press(page, "Skip this task")
    page.route("**/work/*", lambda route: route.fetch() and route.abort())
    press(page, "Send")
    expect(page.locator("#problem")).to_contain_text("cannot tell whether")
    page.unroute("**/work/*")
    page.locator("#text").fill("typed in a tunnel")
    enter(page)
    expect(page.locator(".unsent")).to_contain_text("already saved “typed in a tunel”")
    expect(page.locator(".unsent blockquote")).to_have_text("typed in a tunnel")
    assert texts(app) == ["typed in a tunel"]


@on_sqlite
def test_a_guest_on_a_phone_sees_practice_and_finds_their_way_back(app, collect, open_page):
    with app.app_context():
        campaign = db.session.get(Campaign, collect(consent="Long terms. " * 200).id)
        launch = launching.confirm(campaign, launching.estimate(campaign, Plan()), "admin")
        link = f"/join/{open_invite(launch).token}"
        db.session.commit()
    page = open_page(link, **PHONE)
    expect(page.get_by_role("link", name="go back to your tasks")).to_have_count(0)
    press(page, "Continue")
    press(page, "I agree, start")
    expect(page.get_by_text("Practice 1 of")).to_be_in_viewport()
    page.keyboard.type("my first words")
    page.goto(link)
    page.get_by_role("link", name="go back to your tasks").click()
    expect(page.locator("#text")).to_have_value("my first words")


@on_sqlite
def test_keys_answer_after_a_click_on_the_cue(app, collect, arrive, open_page):
    campaign = collect()
    arrive(campaign, "ann").write()
    page = open_page(arrive(campaign.validation, "bob").url)
    page.locator(".cue").click()
    page.keyboard.type("y")
    page.locator(".cue").click()
    page.keyboard.type("n")
    page.locator(".cue").click()
    enter(page)
    assert [(vote.natural, vote.complete) for vote in rows(app, Vote)] == [(True, False)]
