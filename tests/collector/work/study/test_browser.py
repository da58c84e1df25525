import re

from playwright.sync_api import expect

from collector import accounts
from collector.core.database import db
from collector.dashboard.login import entrance_path
from collector.models.accounts import Account
from tests.collector.databases import on_sqlite
from tests.collector.people import rows
from tests.collector.work.study.conftest import NAMES
from tests.collector.work.study.people import answer_to, opening

PHONE = {"viewport": {"width": 360, "height": 700}}


def press(page, name):
    """And wait for the next page."""
    shown = page.locator("main").element_handle()
    page.get_by_role("button", name=name, exact=True).click()
    shown.wait_for_element_state("hidden")


def say(page, text):
    expect(page.get_by_label("Your message")).to_be_focused()
    page.keyboard.type(text)
    press(page, "Send")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def log_in(app, open_page):
    with app.app_context():
        accounts.create_first_account()
        db.session.commit()
        return open_page(entrance_path(rows(app, Account)[0]))


def have_a_dialogue(page):
    press(page, "Start the chat")
    terms, values = (page.locator(f".wanted {tag}").all_inner_texts() for tag in ("dt", "dd"))
    wanted = dict(zip(terms, values, strict=True))
    say(page, opening(wanted))
    page.reload()
    while page.get_by_label("Your message").count():
        say(page, answer_to(page.locator(".agent").last.inner_text(), wanted))
    assert fits(page)
    page.locator(".picks label").first.click()
    press(page, "Send my picks")
    page.get_by_role("radio", name="4").first.check()
    press(page, "Continue")


@on_sqlite
def test_a_study_from_its_form_through_a_workers_phone_to_its_results(app, agents, open_page):
    page = log_in(app, open_page)
    page.get_by_label("Main").get_by_role("link", name="Studies").click()
    page.get_by_role("link", name="New study").click()
    page.get_by_label("Name", exact=True).fill("Dinner")
    page.get_by_label("Contact").fill("the lab")
    for name in (*NAMES[:2], "Questionnaire"):
        page.get_by_role("checkbox", name=name).check()
    page.get_by_label("Dialogues", exact=True).fill("4")
    page.get_by_label("Dialogues per worker").fill("2")
    page.get_by_role("button", name="Work it out").click()
    expect(page.get_by_role("row", name="10 points")).to_contain_text("750")
    page.get_by_role("button", name="Create draft").click()
    page.get_by_role("link", name="Launch").click()
    page.locator("button[value=price]").click()
    page.get_by_role("checkbox").check()
    page.get_by_role("button", name="Launch").click()
    page.get_by_role("link", name="Invite people").click()
    page.locator("[name=names]").fill("ann\nbob")
    page.locator("form:has([name=names]) button").click()
    expect(page.locator("main")).to_contain_text("bob")

    for link in dict.fromkeys(re.findall(r"/join/[\w-]+", page.content())):
        worker = open_page(link, **PHONE)
        worker.get_by_role("button", name="Continue").click()
        press(worker, "I agree, start")
        have_a_dialogue(worker)
        press(worker, "Start the chat")
        say(worker, "the usual <please>")
        worker.get_by_role("button", name=re.compile("leave this chat|None fits")).click()
        worker.get_by_role("button", name="Continue").click()
        expect(worker.get_by_text("Your completion code")).to_be_visible()

    page.get_by_role("link", name="Results").click()
    expect(page.get_by_text("4 of 4 dialogues, by 2 workers.")).to_be_visible()
    expect(page.get_by_role("row", name="learned-agent less rule-agent").first).to_be_visible()
    expect(page.locator("circle.people")).to_have_count(6)
    page.set_viewport_size(PHONE["viewport"])
    assert fits(page)
    page.get_by_role("link", name="Transcripts").click()
    page.get_by_role("link", name="the usual <please>").first.click()
    expect(page.get_by_text("not understood")).to_be_visible()
    page.get_by_role("link", name="Misread").click()
    assert fits(page)
    page.get_by_role("button", name="to validation").click()
    expect(page.get_by_text(re.compile("have no likely meaning: [2-9]"))).to_be_visible()


@on_sqlite
def test_the_longest_worker_page_is_small_and_asks_no_other_site(open_study, join, open_page):
    ann = join(open_study(list_length=50, history=20), "ann").chat()
    assert len(ann.listed) == 50
    page = open_page(ann.url)
    entries = page.evaluate("performance.getEntries().map(entry => entry.toJSON())")
    loads = [entry for entry in entries if "decodedBodySize" in entry]
    assert len(loads) >= 4 and all(load["name"].startswith("http://127.0.0.1") for load in loads)
    assert sum(load["decodedBodySize"] for load in loads) < 60_000
