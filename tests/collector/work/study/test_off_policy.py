import json

import pytest
from click.testing import CliRunner

from collector.__main__ import main
from collector.core.database import db
from collector.models.library import StoredRun
from collector.models.studies import Dialogue, StudyTurn
from tests.collector.people import rows
from tests.collector.work.study.conftest import NAMES
from tests.collector.work.study.people import meet


@pytest.fixture
def estimate(app):
    def run(name, *options):
        words = ["study", "estimate", "1", name, *options, "--home", str(app.config["HOME"].folder)]
        return CliRunner().invoke(main, words)

    return run


@pytest.fixture
def hasty_log(app, open_study, join):
    """Three dialogues with the agent that lists at once, and none explored."""
    campaign = open_study(runs=NAMES[1:], dialogues_per_worker=4)
    ann, bob = join(campaign, "ann"), join(campaign, "bob")
    meet(app, ann, "hasty-agent").play()
    meet(app, bob, "hasty-agent").play(well=False)
    meet(app, bob, "hasty-agent").play()


def change(app, model, number, **changes):
    with app.app_context():
        row = db.session.get(model, number)
        for name, new in changes.items():
            setattr(row, name, new)
        db.session.commit()


def test_weights_come_from_the_logged_chances(app, hasty_log, estimate, researcher):
    change(app, StudyTurn, 1, chances={"recommend": 0.25, "ask:city": 0.75})
    found = json.loads(estimate("hasty-agent", "--clip", "2", "--json").stdout)
    first, second, third = (each.stage == "found" for each in rows(app, Dialogue, actions=1))
    assert first and not second
    assert {name: each["mean"] for name, each in found["estimates"]["success_rate"].items()} == {
        "self_normalized": pytest.approx((4 + third) / 6),
        "importance_sampling": pytest.approx((4 + third) / 3),
        "clipped": pytest.approx((2 + third) / 3),
    }
    assert found["effective_size"] == pytest.approx(36 / 18)
    assert "So few dialogues" in estimate("hasty-agent").stdout
    page = researcher.get("/studies/1/results?run=hasty-agent").text
    assert "Effective sample size2.0" in page and "The weights average 2.00" in page


def test_a_log_without_support_is_refused(app, hasty_log, estimate, researcher):
    refusal = estimate("rule-agent")
    assert refusal.exit_code and not refusal.stdout
    assert "no support" in refusal.stderr and "--explore" in refusal.stderr
    assert "no support" in researcher.get("/studies/1/results?run=rule-agent").text

    for turn in rows(app, StudyTurn):
        change(app, StudyTurn, turn.id, chances=dict.fromkeys(turn.chances, 1 / len(turn.chances)))
    assert "would have acted otherwise in all 3" in estimate("rule-agent").stderr

    run = rows(app, StoredRun, name="rule-agent")[0]
    change(app, StoredRun, run.id, stored_record=run.stored_record | {"dataset_fingerprint": "x"})
    assert "another dataset" in estimate("rule-agent").stderr


def test_nobodys_pick_is_credited_to_a_list_that_they_did_not_see(app, hasty_log, estimate):
    before = json.loads(estimate("hasty-agent", "--json").stdout)["estimates"]
    with app.app_context():
        shown = db.session.get(Dialogue, 1).items
    change(app, Dialogue, 1, items=shown[::-1])
    after = json.loads(estimate("hasty-agent", "--json").stdout)
    assert before.keys() - after["estimates"].keys() == {"success_rate", "average_return"}
    assert after["estimates"]["listed_return"] == before["listed_return"]
    assert "In 1 of the 3 matching dialogues its list" in after["notes"][0]


def test_a_study_without_dialogues_is_refused(open_study, estimate):
    open_study()
    assert "has ended yet" in estimate("rule-agent").stderr
