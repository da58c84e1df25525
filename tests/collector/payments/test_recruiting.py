"""Places, the budget, and pausing and stopping, on either platform."""

import pytest
import sqlalchemy as sa

from collector.core.database import db
from collector.core.errors import Refused
from collector.models.payments import PaymentState
from collector.models.sentences import Sentence
from collector.models.tasks import Task
from collector.models.workers import Worker
from collector.sentences import standing
from tests.collector.people import rows

CREATE = {"prolific": "create_study", "mturk": "CreateHIT"}
PLACE = {"prolific": 334, "mturk": 300}  # $2.00 of pay, a $0.50 bonus and the fees


def test_as_many_places_are_offered_as_there_is_work_for(lab):
    lab.launch(dialogues=23, bundle_size=2)
    lab.rounds(2)
    assert lab.platform.free_places() == 12
    assert lab.books().reserved_cents == 12 * PLACE[lab.recruiter]


def test_mturk_hits_stay_below_the_size_at_which_fees_double(mturk_lab):
    mturk_lab.launch(dialogues=20)
    assert [hit["MaxAssignments"] for hit in mturk_lab.platform.hits.values()] == [9, 9, 2]


def test_the_budget_limits_the_places_and_raising_it_adds_more(lab):
    lab.launch(dialogues=5, budget="7.00")
    assert lab.platform.free_places() == 2
    lab.complete("ANN")
    lab.complete("ABE")
    lab.rounds(2)
    assert (lab.platform.free_places(), lab.books().spent_cents) == (0, 2 * PLACE[lab.recruiter])
    with pytest.raises(Refused, match="already spent or reserved"):
        lab.set_budget(500)
    lab.set_budget(1100)
    lab.rounds(1)
    assert lab.platform.free_places() == 1


@pytest.mark.parametrize("fault", ["lose", "drop", "refuse"])
def test_a_spoilt_posting_is_published_once(lab, fault):
    lab.platform.fail(CREATE[lab.recruiter], fault)
    lab.launch(dialogues=3)
    assert lab.books().problem
    lab.rounds(2)
    assert (lab.platform.free_places(), lab.books().problem) == (3, None)
    assert len(lab.platform.studies if lab.recruiter == "prolific" else lab.platform.hits) == 1


def test_stopping_a_campaign_that_was_never_published_frees_its_budget(lab):
    lab.platform.fail(CREATE[lab.recruiter], "refuse", "refuse")
    lab.launch()
    lab.set_state("closed")
    lab.rounds(1)
    assert lab.books().reserved_cents == 0


@pytest.mark.parametrize("state", ["paused", "closed"])
def test_those_who_hold_a_place_finish_and_are_paid_after_recruiting_ends(lab, state):
    lab.launch()
    ann, on_the_way = lab.arrive("ANN"), lab.platform.accept("ABE")
    lab.set_state(state)
    lab.rounds(1)
    assert not lab.is_recruiting()
    for worker, person in {"ANN": ann, "ABE": lab.person_at(on_the_way)}.items():
        assert lab.way_back in person.work()
        lab.platform.submit(worker)
    lab.rounds(1)
    assert len(lab.platform.transfers) == 4


def test_a_pause_can_be_undone_and_a_stop_cannot(lab):
    lab.launch()
    for state, recruiting in [("paused", False), ("open", True), ("closed", False)]:
        lab.set_state(state)
        lab.rounds(1)
        assert lab.is_recruiting() is recruiting
    with pytest.raises(Refused, match="final"):
        lab.set_state("open")


def test_a_stopped_campaign_keeps_its_reserve_while_anyone_could_still_submit(lab):
    lab.launch(dialogues=3)
    lab.complete("ANN")
    lab.set_state("closed")
    lab.rounds(2)
    assert lab.books().reserved_cents == 2 * PLACE[lab.recruiter]
    lab.wait(hours=2)
    lab.rounds(1)
    books = lab.books()
    assert (books.reserved_cents, books.spent_cents, books.due_at) == (
        0,
        PLACE[lab.recruiter],
        None,
    )


def test_someone_recruited_who_finds_no_work_is_paid(lab):
    lab.launch(dialogues=2)
    late = lab.platform.accept("ANN")
    with lab.transaction():
        db.session.execute(sa.update(Task).values(open_slots=0))
    lab.rounds(1)
    assert not lab.is_recruiting()
    assert lab.way_back in lab.person_at(late).work()
    lab.platform.submit("ANN")
    lab.rounds(1)
    assert lab.platform.paid("ANN") == [("pay", 200)]


def test_a_worker_who_was_stopped_is_paid_without_the_bonus(lab):
    lab.launch()
    ann = lab.arrive("ANN")
    ann.get_ready()
    with lab.transaction():
        standing.stop(db.session.get(Worker, lab.payment("ANN").worker_id), "failed gold questions")
    assert lab.way_back in ann.reload().html
    lab.platform.submit("ANN")
    lab.rounds(1)
    assert lab.platform.paid("ANN") == [("pay", 200)]


def test_a_returned_place_and_its_task_are_free_after_one_sync(prolific_lab):
    lab = prolific_lab
    lab.launch(dialogues=1)
    lab.arrive("ANN").get_ready()
    lab.platform.give_up("ANN")
    lab.rounds(1)
    assert lab.payment("ANN").state is PaymentState.VOID
    lab.complete("ABE")
    assert rows(lab.app, Sentence, worker_id=lab.payment("ABE").worker_id)
    assert lab.platform.study["total_available_places"] == 1


def test_a_worker_at_their_limit_is_told_so_and_takes_no_place(mturk_lab):
    lab = mturk_lab
    lab.launch(dialogues=12)
    lab.complete("ANN")
    refusal = lab.visit(lab.platform.accept("ANN"))
    assert "reached your limit" in refusal.text and "Please return" in refusal.text
    assert len(lab.payments()) == 1


def test_work_follows_a_worker_who_returns_one_hit_and_accepts_another(mturk_lab):
    lab = mturk_lab
    lab.launch(dialogues=12)
    first = lab.arrive("ANN")
    second = lab.arrive("ANN")
    assert second.url == first.url
    assert lab.platform.submission_of("ANN")["AssignmentId"] in second.work()
    lab.platform.submit("ANN")
    lab.rounds(1)
    assert lab.platform.paid("ANN") == [("pay", 200), ("bonus", 50)]


def test_someone_who_declined_can_change_their_mind(lab):
    lab.launch()
    url = lab.platform.accept("ANN")
    assert lab.way_back not in lab.person_at(url).leave()
    lab.rounds(1)
    assert lab.way_back in lab.person_at(url).work()


def test_validation_recruits_only_for_written_sentences_within_its_own_budget(prolific_lab, arrive):
    lab = prolific_lab
    writing = lab.draft(dialogues=3, bundle_size=3, votes_per_bundle=4)
    lab.launch(writing.validation, budget="7.00")
    assert lab.platform.studies == {}
    arrive(writing, "writer").write_dialogue().write_dialogue()
    lab.rounds(1)
    assert lab.platform.free_places() == 2
    lab.complete("ANN")
    lab.rounds(1)
    assert lab.platform.paid("ANN") == [("pay", 200), ("bonus", 50)]


def test_an_arrival_is_asked_to_reload_while_prolific_is_down(prolific_lab):
    lab = prolific_lab
    lab.launch()
    url = lab.platform.accept("ANN")
    lab.platform.fail("get_submission", "drop")
    assert lab.visit(url).status_code == 503
    assert lab.visit(url).status_code == 303
    assert lab.visit(url.replace("=ANN", "=ABE")).status_code == 422
