"""A researcher goes from two spreadsheets to a study in Chromium, and never needs a terminal."""

from pathlib import Path

from playwright.sync_api import expect

from collector import accounts
from collector.core.database import db
from collector.models.invites import Invite
from collector.models.library import StoredRun
from collector.sentences.harvest import harvest_new
from tests.collector.databases import on_sqlite
from tests.collector.people import Visitor, rows
from trainer.runs import load_run
from trainer.settings import TrainSettings
from trainer.training import train

EXAMPLES = Path(__file__).parents[3] / "examples"
JOB_MS = 400_000


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def fill(page, entries):
    for label, text in entries.items():
        page.get_by_label(label, exact=True).fill(text)


def sees(page, text):
    expect(page.locator("main")).to_contain_text(text)


def wait_for_the_job(page):
    expect(page.locator("h1 .tag")).not_to_have_text("running", timeout=JOB_MS)
    expect(page.locator("h1 .tag")).to_have_text("done")


def add_and_edit_a_dataset(page):
    follow(page, "Add a dataset")
    page.get_by_label("Items", exact=True).set_input_files(EXAMPLES / "games.csv")
    page.get_by_label("Ratings", exact=True).set_input_files(EXAMPLES / "ratings.csv")
    press(page, "Add dataset")
    follow(page, "Edit price")
    fill(page, {"Bounds": "30", "Bin names": "cheap\ndear", "Questions": "What may it cost?"})
    press(page, "Save as a new version")
    sees(page, "What may it cost?")


def draft_and_rehearse(page):
    follow(page, "Collect")
    fill(page, {"Name": "Game night", "Contact": "the lab", "Dialogues": "2"})
    page.get_by_text("Schemas, voting").click()
    fill(page, {"Gold per bundle": "0"})
    press(page, "Create draft")
    draft = page.url
    follow(page, "Preview as a worker")
    sees(page, "Tell them")
    page.go_back()
    press(page, "Rehearse")
    wait_for_the_job(page)
    follow(page, "See the rehearsal")
    sees(page, "2 of 2 dialogues written")
    page.goto(draft)
    sees(page, "0 of 2 dialogues written")


def launch_and_invite(page):
    follow(page, "Launch")
    fill(page, {"Pay": "2", "Budget": "10", "Validators' pay": "1", "Validation budget": "5"})
    press(page, "See the cost")
    page.get_by_label("Spend up to $").check()
    press(page, "Launch")
    for number, names in enumerate(["ann", "bob\ncat"]):
        page.get_by_role("link", name="Invite people").nth(number).click()
        fill(page, {"Names or email addresses": names})
        press(page, "Make personal links")
        follow(page, "Overview")


def let_people_work(app):
    ann, *voters = rows(app, Invite)
    Visitor.invited(app, ann).get_ready().write_dialogue().send(action="finish")
    for invite in voters:
        voter = Visitor.invited(app, invite).get_ready()
        while voter.has_task:
            voter.vote()
    with app.app_context():
        harvest_new()


def review_pay_and_close(page):
    follow(page, "Sentences")
    page.get_by_label("This page").check()
    press(page, "Reject")
    expect(page.locator(".entries .tag.good")).to_have_count(0)
    page.get_by_label("found").check()
    press(page, "Accept")
    follow(page, "Payments")
    press(page, "Mark as paid")
    follow(page, "Overview")
    sees(page, "Real hourly pay")
    press(page, "Pause")
    page.get_by_text("Stop", exact=True).first.click()
    press(page, "Stop recruiting for good")
    sees(page, "Paraphrase closed")
    with page.expect_download() as download:
        follow(page, "templates.json")
    assert '"collected"' in download.value.path().read_text()


def train_and_chat(page):
    follow(page, "Facetalk")
    sees(page, "Train on “Game night”")
    follow(page, "Train")
    fill(page, {"Name": "First agent"})
    page.get_by_label("Quick").check()
    press(page, "Start training")
    wait_for_the_job(page)
    expect(page.get_by_role("img", name="Policy: from")).to_be_visible()
    press(page, "Chat")
    fill(page, {"Your message": "a cheap game about pirates"})
    press(page, "Send")
    expect(page.get_by_label("What the agent understood")).to_contain_text(
        "pirates", timeout=60_000
    )


def compare_and_study(page, second_run):
    follow(page, "Runs")
    page.get_by_text("Upload a run").click()
    page.get_by_label("Folder").set_input_files(second_run)
    press(page, "Add run")
    sees(page, "not been measured")
    follow(page, "Runs")
    press(page, "Compare")
    follow(page, "Start a study")
    fill(page, {"Name": "Which agent?", "Contact": "the lab", "Dialogues": "20"})
    fill(page, {"Dialogues per worker": "2"})
    press(page, "Create draft")
    expect(page.locator(".facts").first).to_contain_text("second, First agent")


@on_sqlite
def test_from_two_spreadsheets_to_a_study(app, open_page, tmp_path):
    with app.app_context():
        password = accounts.create_first_account()
        db.session.commit()
    page = open_page("/")
    fill(page, {"Name": "admin", "Password": password})
    press(page, "Log in")
    add_and_edit_a_dataset(page)
    draft_and_rehearse(page)
    launch_and_invite(page)
    let_people_work(app)
    review_pay_and_close(page)
    train_and_chat(page)
    (run,) = rows(app, StoredRun)
    assert run.record.collected_templates and run.record.real_turns and not run.rehearsal
    trained = load_run(app.config["HOME"].runs / run.fingerprint)
    built_in = TrainSettings(agent="maxent@1", quick=True)  # no run with own code can be uploaded
    second = train(trained.data.dataset, tmp_path / "second", built_in, device="cpu")
    compare_and_study(page, second.folder)
    follow(page, "Team")
    follow(page, "Audit log")
    sees(page, "Rejected sentences of campaign 1")
