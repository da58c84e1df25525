from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from collector.core.database import db
from collector.models.campaigns import Campaign, CampaignState
from collector.models.sentences import Sentence, Vote
from collector.models.tasks import Lease, Task
from collector.models.workers import PlaceState, Submission
from collector.tasks.leasing import tasks_wanted
from tests.collector.people import Visitor, rows


def expire_leases(app):
    with app.app_context():
        db.session.execute(sa.update(Lease).values(expires_at=0))
        db.session.commit()


def at_once(action, arguments):
    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(action, arguments))


def ready_but_unserved(app, campaign, count):
    visitors = [Visitor(app, campaign, f"{campaign.kind} {number}") for number in range(count)]
    with app.app_context():
        db.session.execute(sa.update(Submission).values(consented_at=1, practice_left=0))
        db.session.commit()
    return visitors


def test_a_burst_of_writers_passes_no_quota_and_meets_no_error(app, collect):
    def work(visitor):
        while visitor.reload().has_task:
            visitor.write_dialogue()
        return visitor.response.status_code

    campaign = collect(dialogues=7)
    assert at_once(work, ready_but_unserved(app, campaign, 32)) == [200] * 32
    turns = [
        (task.id, step)
        for task in rows(app, Task, campaign_id=campaign.id)
        for step in range(len(task.content["turns"]))
    ]
    assert sorted((s.task_id, s.step) for s in rows(app, Sentence)) == turns


def test_a_burst_of_validators_buys_exactly_two_votes_a_sentence(app, collect, arrive):
    def work(visitor):
        visitor.reload()
        while visitor.has_task:
            visitor.vote()
        return visitor.response.status_code

    campaign = collect(dialogues=2)
    arrive(campaign, "ann").write_dialogue().write_dialogue()
    assert at_once(work, ready_but_unserved(app, campaign.validation, 24)) == [200] * 24
    sentences = [sentence.id for sentence in rows(app, Sentence, status="accepted")]
    assert sentences == [sentence.id for sentence in rows(app, Sentence)]
    assert sorted(vote.sentence_id for vote in rows(app, Vote)) == sorted(sentences * 2)


def test_an_answer_sent_ten_times_at_once_is_stored_once(app, collect, arrive):
    ann = arrive(collect(), "ann")
    form = {"step": ann.field("step"), "text": "somewhere nice"}
    replies = at_once(lambda _: app.test_client().post(ann.url, data=form), range(10))
    assert {reply.status_code for reply in replies} == {200}
    assert [sentence.text for sentence in rows(app, Sentence)] == ["somewhere nice"]


def test_an_expired_dialogue_goes_on_with_someone_who_sees_nothing_of_the_first(
    app, collect, arrive
):
    campaign = collect(dialogues=1)
    ann = arrive(campaign, "ann").write("my first words")
    ann.autosave(1, text="my unsent draft")
    bob = arrive(campaign, "bob")
    assert "No more tasks right now" in bob.text

    expire_leases(app)
    assert bob.reload().values == ann.values
    assert "Already said" in bob.text
    assert "my first words" not in bob.html and "my unsent draft" not in bob.html
    assert "went to someone else" in ann.write("too late").text
    bob.write_dialogue()
    authors = [sentence.worker_id for sentence in rows(app, Sentence)]
    assert authors == [ann.worker_id] + [bob.worker_id] * (len(authors) - 1)


def test_a_late_answer_counts_while_nobody_has_needed_the_task(app, collect, arrive):
    ann = arrive(collect(), "ann")
    expire_leases(app)
    ann.write("better late")
    assert [sentence.text for sentence in rows(app, Sentence)] == ["better late"]


def test_a_skipped_task_goes_to_others_and_never_back(app, collect, arrive):
    campaign = collect(dialogues=1)
    ann = arrive(campaign, "ann")
    asked = ann.values
    assert not ann.send(action="skip").has_task
    assert not ann.reload().has_task
    ann.send(action="finish")
    assert rows(app, Submission)[0].state is PlaceState.LEFT  # the work did not run out
    assert arrive(campaign, "bob").values == asked


def test_stopping_early_frees_the_task_at_once(app, collect, arrive):
    campaign = collect(dialogues=1)
    ann, bob = arrive(campaign, "ann"), arrive(campaign, "bob")
    bob.send(action="finish")
    ann.send(action="finish")
    assert [each.state for each in rows(app, Submission)] == [PlaceState.LEFT, PlaceState.NO_WORK]
    assert arrive(campaign, "cat").has_task


@pytest.mark.parametrize("state", [CampaignState.PAUSED, CampaignState.CLOSED])
def test_admitted_workers_finish_whatever_becomes_of_the_campaign(app, collect, state):
    campaign = collect(dialogues_per_bundle=1)
    ann = Visitor(app, campaign, "ann").reload()
    with app.app_context():
        db.session.get(Campaign, campaign.id).state = state
        db.session.commit()
    ann.get_ready().write_dialogue()
    assert rows(app, Submission)[0].state is PlaceState.COMPLETE


def test_tasks_are_wanted_until_they_are_answered(app, collect, arrive):
    campaign = collect(dialogues=3)
    arrive(campaign, "ann").write_dialogue()
    with app.app_context():
        assert tasks_wanted(campaign) == 2
        assert tasks_wanted(campaign.validation) == 2 * len(rows(app, Sentence))


def test_a_worker_cannot_answer_anothers_task(app, collect, arrive):
    campaign = collect()
    ann, bob = arrive(campaign, "ann"), arrive(campaign, "bob")
    bob.write("not mine", step=ann.field("step"))
    assert not rows(app, Sentence)
    assert app.test_client().get(ann.url[:-1]).status_code == 404
