import random

import numpy as np
import pytest
import sqlalchemy as sa

from benchmarks.gold import CONSTANT, OTHERS, work
from collector.core.database import db
from collector.models.sentences import Sentence, Status, Vote
from collector.models.tasks import Task
from collector.models.workers import PlaceState, Submission, Worker
from collector.tasks.leasing import tasks_wanted
from collector.work.validation.gold import make_gold
from collector.work.validation.screening import GoldKind
from tests.collector.people import Visitor, rows
from tests.collector.work.validation.validators import right_vote, task_of, wrong_vote
from trainer.language.phrasebook import Phrasebook
from trainer.language.speaker import Speaker
from trainer.language.templates import TemplateSet


def test_gold_is_sound_wrong_and_garbled_in_turn(sample_dataset):
    catalog, rng = sample_dataset.catalog, np.random.default_rng(0)
    speaker = Speaker(Phrasebook(catalog.ontology, TemplateSet(templates=()), None), rng)
    gold = make_gold(catalog, speaker, 180, rng)
    assert len({each.question["text"] for each in gold}) == 180
    assert [GoldKind.of(each.complete, each.question) for each in gold] == list(GoldKind) * 60
    assert sum("leaves out" in each.why for each in gold) == 30
    # The sample's cities have few aliases, so a city is mostly there to be read, or not.
    named = {True: [], False: []}
    for each in gold:
        for cue in each.question["cues"]:
            if cue["facet"] == "city" and (each.complete or cue["value"] in each.why):
                named[each.complete].append(cue["value"] in each.question["text"])
    assert np.mean(named[True]) > 0.6 and named[False] and not any(named[False])


@pytest.mark.parametrize("size", [40, 7])
def test_every_constant_answer_is_stopped_before_it_votes_and_a_careful_one_rarely(size):
    random.seed(0)
    for name, habits in CONSTANT.items():
        bundles = [work(*habits, size) for _ in range(50)]
        assert {(each.stopped, each.votes) for each in bundles} == {(True, 0)}, name
    careful = [work(*OTHERS["5% slips, refuses 20%"], size) for _ in range(500)]
    assert sum(each.stopped for each in careful) <= 5


def test_constant_validators_are_stopped_with_one_sentence_to_judge(app, collect, arrive):
    campaign = collect(gold_per_bundle=6)
    arrive(campaign, "ann").write("asdf qwer zxcv")
    for habit in ({"natural": True}, {"natural": False}, {"complete": True}, {"complete": False}):
        bob = arrive(campaign.validation, str(habit))
        while bob.has_task:
            bob.vote(**right_vote(app, bob) | habit)
        assert "gold questions" in rows(app, Worker)[-1].stopped, habit
    assert not rows(app, Vote)


def test_a_slip_is_followed_up_within_the_bundles_gold(app, collect, arrive):
    campaign = collect(votes_per_bundle=12, gold_per_bundle=6)
    arrive(campaign, "ann").write_dialogue().write_dialogue()
    bob, kinds = arrive(campaign.validation, "bob"), []
    while bob.has_task:
        if (task := task_of(app, bob)).gold is not None:
            kinds.append(GoldKind.of(task.gold, task.content))
        bob.vote(**(wrong_vote if len(kinds) == 1 else right_vote)(app, bob))
    assert len(set(kinds[:3])) == 1 and set(kinds[2:5]) == set(GoldKind) and len(kinds) == 6
    assert rows(app, Submission)[-1].state is PlaceState.COMPLETE and len(rows(app, Vote)) == 6


def test_gold_is_not_handed_out_when_there_is_no_real_work(collect, arrive):
    assert not arrive(collect(votes_per_bundle=2, gold_per_bundle=1).validation, "bob").has_task


def test_failing_later_stops_a_worker_and_buys_their_votes_again(app, collect, arrive, monkeypatch):
    monkeypatch.setattr(
        "collector.work.validation.screening.random.random", lambda: 0.99
    )  # gold is late
    campaign = collect(votes_per_bundle=12, gold_per_bundle=4)
    ann = arrive(campaign, "ann")
    for _ in range(8):
        ann.write()
    careful, careless = (arrive(campaign.validation, name) for name in ("careful", "careless"))
    while careful.has_task:
        careful.vote(**right_vote(app, careful))
    for _ in range(4):
        careless.vote(**right_vote(app, careless))
    assert rows(app, Sentence)[0].status is Status.ACCEPTED
    while careless.has_task:
        careless.vote(**wrong_vote(app, careless))

    assert rows(app, Worker, external_id="careless")[0].stopped.startswith("failed 3")
    assert rows(app, Submission)[-1].state is PlaceState.STOPPED
    assert not any(vote.counted for vote in rows(app, Vote, worker_id=careless.worker_id))
    assert {sentence.status for sentence in rows(app, Sentence)} == {Status.PENDING}
    with app.app_context():
        assert tasks_wanted(campaign.validation) == 8


def test_a_collection_from_before_garbled_gold_screens_with_what_it_has(app, collect, arrive):
    campaign = collect(gold_per_bundle=3)
    with app.app_context():
        garbled = [task.id for task in rows(app, Task) if "garbled" in task.content]
        db.session.execute(sa.delete(Task).where(Task.id.in_(garbled)))
        db.session.commit()
    arrive(campaign, "ann").write()
    agreeable = arrive(campaign.validation, "agreeable")
    while agreeable.has_task:
        agreeable.vote()
    assert rows(app, Worker)[-1].stopped
    careful = arrive(campaign.validation, "careful")
    while careful.has_task:
        careful.vote(**right_vote(app, careful))
    assert len(rows(app, Vote, counted=True)) == 1 and not rows(app, Worker)[-1].stopped


def test_practice_teaches_both_questions(app, collect):
    validation = collect().validation
    sound, wrong, garbled = validation.briefing["practice"]
    bob = Visitor(app, validation, "bob").consent()
    assert f"Not quite. {sound['why']}" in bob.vote(natural=False).text
    assert wrong["why"] not in bob.reload().text
    assert f"Right. {wrong['why']}" in bob.vote(complete=False).text
    assert f"Not quite. {garbled['why']}" in bob.reload().vote(complete=False).text
