import json

import pytest
from flask import url_for
from playwright.sync_api import expect

from collector import library
from collector.core.database import db
from collector.core.errors import Refused
from collector.models.studies import Stage, Study
from collector.work.study.exports import export
from collector.work.study.off_policy import estimate_run
from collector.work.study.results import results_of
from tests.collector.work.study.people import expire_leases, meet, secrets_of
from tests.collector.work.study.test_browser import PHONE, fits, log_in, press, say

RUNS = ["posterior", "rule"]


@pytest.fixture(autouse=True)
def round_agents(app, round_runs):
    with app.app_context():
        for name, folder in round_runs.items():
            library.add_run(folder, name)
        db.session.commit()


def answer_truthfully(app, person):
    while person.is_chatting:
        with app.app_context():
            dialogue, content = secrets_of(app, person)
            offer = db.session.merge(dialogue).turns[-1].offer
        assert person.question.endswith("?")
        is_true = offer["value"] in content["facets"].get(offer["facet"], [])
        person.send(quick="Yes" if is_true else "No")


def test_a_worker_answers_yes_or_no_through_several_lists(app, open_study, join):
    campaign = open_study(runs=RUNS, list_length=4)
    ann = meet(app, join(campaign, "ann"), "rule").begin()
    lists = []
    while True:
        answer_truthfully(app, ann)
        lists.append([title for title, _ in ann.listed])
        if rank := secrets_of(app, ann)[0].rank:
            break
        ann.pick()
    ann.pick(rank)
    with app.app_context():
        study = db.session.get(Study, campaign.id)
        log = [json.loads(line) for line in "".join(export(study, "log", "jsonl")).splitlines()]
        people = next(agent.people for agent in results_of(study).agents if agent.name == "rule")
    logged = [[item["title"] for item in row["offer"]["items"]] for row in log if row["list"]]
    assert logged == lists
    assert not any(row["fault"] or row["flags"] for row in log[1:])
    assert (people["success_rate"].mean, people["average_turns"].mean) == (1, len(log))
    assert people["average_return"].mean == pytest.approx(1 - 0.1 * (len(log) - 1))


def test_a_target_that_was_passed_over_was_still_listed(app, open_study, join, researcher):
    ann = meet(app, join(open_study(runs=RUNS, list_length=4), "ann"), "rule").begin()
    answer_truthfully(app, ann)
    while not (rank := secrets_of(app, ann)[0].rank):
        answer_truthfully(app, ann.pick())
    ann.pick()
    expire_leases(app)
    with app.app_context():
        (people,) = (a.people for a in results_of(db.session.get(Study, 1)).agents if a.dialogues)
    means = [people[name].mean for name in ("success_rate", "listed_rate", "average_rank")]
    assert means == [0, 1, rank]
    assert f"target at {rank}" in researcher.get("/studies/1/transcripts").text
    assert f"Rank{rank}" in researcher.get("/studies/1/transcripts/1").text
    assert researcher.get("/studies/1/export/dialogues.jsonl").html.count(f'"rank": {rank},') == 1


def test_a_dialogue_ends_with_its_fourteenth_action(app, open_study, join):
    ann = join(open_study(runs=RUNS, list_length=4, questionnaire=True), "ann")
    ann.begin("hello")
    shown = []
    while secrets_of(app, ann)[0].stage is not Stage.MISSED:
        shown += [title for title, _ in ann.listed]
        ann.send(text="I don't know") if ann.is_chatting else ann.pick()
    assert secrets_of(app, ann)[0].actions == 14
    assert shown and len(set(shown)) == len(shown)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"runs": ["rule", "learned-agent"]}, "different rules"), ({"explore": True}, "one list")],
)
def test_what_cannot_be_compared_is_refused(open_study, settings, cause):
    with pytest.raises(Refused, match=cause):
        open_study(**{"runs": RUNS} | settings)


def test_no_off_policy_estimate_is_made_from_yes_no_dialogues(app, open_study):
    campaign = open_study(runs=RUNS)
    with app.app_context(), pytest.raises(Refused, match="yes"):
        study = db.session.get(Study, campaign.id)
        estimate_run(study, study.arms[0].run)


def test_the_buttons_on_a_phone_and_the_transcript(app, open_study, join, open_page):
    campaign = open_study(runs=RUNS)
    ann = meet(app, join(campaign, "ann"), "rule")
    page = open_page(ann.url, **PHONE)
    press(page, "Start the chat")
    say(page, "hello")
    while not page.get_by_label("Your message").count():
        press(page, "None fits")
    press(page, "No")
    expect(page.locator(".bubble.person").last).to_contain_text("No")
    assert fits(page)
    while page.get_by_label("Your message").count():
        press(page, "Yes")
    press(page, "None fits")

    dialogue, researcher = secrets_of(app, ann)[0], log_in(app, open_page)
    with app.test_request_context():
        place = {"campaign_id": campaign.id, "dialogue_id": dialogue.id}
        researcher.goto(url_for("dashboard.transcripts.show", **place))
    expect(researcher.locator(".bubble ol").first.locator("li")).not_to_have_count(0)
    expect(researcher.locator(".transcript")).to_contain_text("No")
