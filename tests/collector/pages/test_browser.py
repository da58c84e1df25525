import sqlalchemy as sa
from click.testing import CliRunner
from playwright.sync_api import expect

from collector import accounts
from collector.__main__ import main
from collector.core.database import db
from collector.models.sentences import Sentence, Vote
from collector.models.tasks import Task
from collector.payments import launching
from collector.payments.invites import invite_people
from collector.payments.plan import Plan
from collector.sentences.prompts import prompt_for
from collector.work.campaigns import collections
from tests.collector.databases import on_sqlite
from tests.collector.people import Visitor, rows
from trainer.language.templates import read_templates
from trainer.language.turns import Schema

PHONE = {"viewport": {"width": 360, "height": 700}}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def enter(page, keys=""):
    """Type, press Enter, and wait for the next page."""
    form = page.locator("form").first.element_handle()
    page.keyboard.type(keys)
    page.keyboard.press("Enter")
    form.wait_for_element_state("hidden")


def begin(page, practice_keys):
    press(page, "Continue")
    press(page, "I agree, start")
    expect(page.get_by_text("Practice 1 of")).to_be_visible()
    while page.get_by_text("Practice").count():
        enter(page, practice_keys)
        enter(page)
    return page


def invite_to_say_italian(app, ontology):
    """Launch both campaigns with one known turn to write. Links for a writer and two voters."""
    turns = [prompt_for(Schema(inform={"cuisine": "Italian"}), ontology)]
    with app.app_context():
        (campaign,) = collections()
        own = sa.update(Task).filter_by(campaign_id=campaign.id)
        db.session.execute(own.values(content={"turns": turns}))
        invites = []
        for part, names in [(campaign, ["ann"]), (campaign.validation, ["bob", "cat"])]:
            launching.confirm(part, launching.estimate(part, Plan()), "admin")
            invites += invite_people(part.launch, names)
        db.session.commit()
        return [f"/join/{invite.token}" for invite in invites]


@on_sqlite
def test_a_sentence_goes_from_one_worker_past_two_others_into_the_export(
    app, open_page, sample_dataset, tmp_path
):
    with app.app_context():
        password = accounts.create_first_account()
        db.session.commit()
    page = open_page("/")
    page.get_by_label("Name").fill("admin")
    page.get_by_label("Password").fill(password)
    press(page, "Log in")
    page.get_by_role("link", name="Add a dataset").click()
    page.get_by_role("link", name="An imported folder").click()
    page.get_by_label("Folder").set_input_files(sample_dataset.folder)
    press(page, "Add dataset")
    page.get_by_role("link", name="Collect", exact=True).click()
    for label, value in {"Name": "Dinner", "Contact": "the lab", "Dialogues": "1"}.items():
        page.get_by_label(label, exact=True).fill(value)
    page.get_by_text("Schemas, voting").click()
    page.get_by_label("Gold per bundle").fill("0")
    press(page, "Create draft")
    expect(page.get_by_text("0 of 1 dialogue")).to_be_visible()
    ann, bob, cat = invite_to_say_italian(app, sample_dataset.catalog.ontology)

    writer = begin(open_page(ann), "just practising")
    expect(writer.locator(".cue")).to_have_text("Tell them: cuisine is Italian")
    enter(writer, "I want an italian restaurant")
    expect(writer.get_by_text("No more tasks right now")).to_be_visible()
    for link in (bob, cat):
        voter = begin(open_page(link, **PHONE), "yy")
        expect(voter.locator(".person")).to_contain_text("I want an italian restaurant")
        assert voter.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
        enter(voter, "yy")

    out = tmp_path / "templates.json"
    arguments = ["export", "templates", "--out", str(out), "--home", str(tmp_path / "home")]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert [each.text for each in read_templates(out).templates] == [
        "I want a <CUISINE> restaurant"
    ]
    assert rows(app, Sentence)[0].keystrokes == len("I want an italian restaurant")
    page.reload()
    expect(page.locator(".funnel:not(.minor) dd")).to_have_text(["1"] * 4)


@on_sqlite
def test_a_failed_send_keeps_the_text_and_a_reload_keeps_the_draft(app, collect, arrive, open_page):
    page = open_page(arrive(collect(), "ann").url)
    with page.expect_response("**/draft"):
        page.keyboard.type("somewhere quiet")
    page.reload()
    expect(page.locator("#text")).to_have_value("somewhere quiet")

    page.route("**/work/*", lambda route: route.fulfill(status=503))
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not saved")
    expect(page.locator("#text")).to_have_value("somewhere quiet")
    assert not rows(app, Sentence)
    page.unroute("**/work/*")
    enter(page)
    assert [sentence.text for sentence in rows(app, Sentence)] == ["somewhere quiet"]


@on_sqlite
def test_pasting_is_noticed_and_dictation_is_not_mistaken_for_it(app, collect, arrive, open_page):
    page = open_page(arrive(collect(), "ann").url, permissions=["clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('Certainly! Here is a natural way to say it')")
    page.keyboard.press("Control+V")
    enter(page)
    page.keyboard.insert_text("whatever is good around here")
    enter(page)
    pasted, dictated = rows(app, Sentence)
    assert "42 characters pasted" in pasted.flags["pasted"]
    assert (dictated.keystrokes, dictated.pasted) == (0, 0) and "pasted" not in (
        dictated.flags or {}
    )


@on_sqlite
def test_a_validator_changes_their_mind_and_marks_words(app, collect, arrive, open_page):
    campaign = collect(plain_acts=True, aim="uniform")
    arrive(campaign, "ann").skip_to(facets=1).write("qq ww ee")
    page = open_page(arrive(campaign.validation, "bob").url)
    page.keyboard.type("yn")
    expect(page.locator(".words").first).to_be_hidden()
    page.keyboard.type("y")
    page.locator(".words").first.get_by_label("ww").check()
    enter(page)
    (vote,) = rows(app, Vote)
    assert (vote.complete, list(vote.spans.values())) == (True, [[3, 5]])


@on_sqlite
def test_the_pages_work_without_scripts(app, collect, open_page):
    page = open_page(Visitor(app, collect(), "ann").get_ready().url, java_script_enabled=False)
    page.locator("#text").fill("no scripts here")
    press(page, "Send")
    expect(page.locator(".person")).to_contain_text("no scripts here")
    assert rows(app, Sentence)[0].keystrokes is None
