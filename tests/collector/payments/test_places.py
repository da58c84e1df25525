"""A person has one place, whatever way they leave and come back, and pay follows their work."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from collector.core.errors import Refused
from collector.models.payments import PaymentState
from collector.models.sentences import Sentence
from collector.models.tasks import Task
from collector.sentences import standing
from collector.workers.identities import workers_named
from tests.collector.people import rows

PLAIN = {"pay": "3", "bonus": "", "budget": "60"}


@pytest.fixture
def lab(link_lab):
    return link_lab


def owed(lab):
    return {each.payee: each.due_cents for each in lab.rounds(1).payments()}


def test_a_crowd_is_admitted_only_as_far_as_there_is_work(lab):
    lab.launch(dialogues=5, bundle_size=4, **PLAIN)
    link = lab.invite()
    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(lambda number: lab.knock(link, f"guest {number}"), range(12)))
    admitted = [lab.person(reply) for reply in replies if reply.status_code == 303]
    assert len(admitted) == 2
    for person in admitted:
        assert person.get_ready().has_task
    for person in admitted:
        person.work()
    assert sum(owed(lab).values()) == lab.books().quote_cents == 600


@pytest.mark.parametrize("way", ["stops", "times out"])
def test_someone_who_comes_back_has_the_same_place_code_and_pay(lab, way):
    lab.launch(dialogues=4, bundle_size=2, **PLAIN)
    link = lab.invite("ann")
    ann = lab.join(link).get_ready().write_dialogue()
    asked = ann.values
    assert "what you have sent: $1.50 of $3.00" in ann.text
    for _ in range(3):
        ann.leave() if way == "stops" else lab.wait(hours=2)
        assert owed(lab) == {"ann": 150}
        assert lab.join(link).url == ann.url and ann.reload().values == asked
    ann.leave()
    lab.decide("ann", "mark-paid")
    lab.paid_by_hand = 150
    assert "Task 2 of 2" in ann.resume().text
    assert lab.payment("ann").reference in ann.work() and owed(lab) == {"ann": 150}
    assert "reached your limit" in lab.knock(link).text


def test_part_of_a_dialogue_is_paid_and_a_successor_finishes_within_the_quote(lab):
    lab.launch(dialogues=2, bundle_size=2, **PLAIN | {"budget": "3"})
    link, turns = lab.invite(), len(rows(lab.app, Task)[0].content["turns"])
    ann = lab.join(link, "ann").get_ready().write().write()
    share = -(-300 // turns)
    assert f"${share / 100:.2f} of $3.00" in ann.text
    assert lab.way_back in ann.leave() and f"paid ${share / 100:.2f}" in ann.text
    bo = lab.join(link, "bo")
    assert f"${(300 - share) / 100:.2f}, even if" in bo.reload().text
    assert "cannot go on" in ann.resume().text
    bo.work()
    assert owed(lab) == {"ann": share, "bo": 300 - share}
    assert all(task.step == len(task.content["turns"]) for task in rows(lab.app, Task)[:2])


def test_more_than_the_quote_is_spent_only_once_the_researcher_agrees(lab, researcher):
    lab.launch(dialogues=2, bundle_size=2, **PLAIN)
    link = lab.invite()
    ann = lab.join(link, "ann").get_ready().write()
    with lab.transaction():
        standing.stop(*workers_named(lab.payment("ann").reference), "a test")
    assert "The researcher has stopped" in ann.reload().text and "a test" not in ann.text
    assert "full" in lab.knock(link, "bo").text
    page = researcher.get(f"/campaigns/{lab.campaign.id}/payments").text
    assert "The quote covers no further whole place" in page
    lab.set_budget(600)
    lab.join(link, "bo").work()
    assert owed(lab) == {"ann": 300, "bo": 300}


def test_a_reinstated_worker_finishes_their_bundle_for_no_second_pay(lab):
    lab.launch(bundle_size=2)
    link = lab.invite("ann")
    ann = lab.join(link).get_ready().write_dialogue()
    with lab.transaction():
        standing.stop(*workers_named("ann"), "a test")
    assert "You are paid $2.00." in ann.reload().text and owed(lab) == {"ann": 200}
    with lab.transaction():
        standing.reinstate(*workers_named("ann"))
    assert "Task 2 of 2" in lab.join(link).reload().text
    ann.leave()
    assert owed(lab) == {"ann": 200}
    ann.resume().work()
    assert owed(lab) == {"ann": 250}


def test_a_validator_who_is_early_is_told_so_and_comes_back(lab, arrive):
    writing = lab.draft(dialogues=1, votes_per_bundle=30)
    lab.launch(writing.validation, **PLAIN)
    link = lab.invite("bo")
    assert "on its way" in lab.knock(link).text and not lab.payments()
    writer = arrive(writing, "ann").write()
    bo = lab.join(link).get_ready().vote()
    assert "on its way" in bo.text and "$0.10 of $3.00" in bo.text
    bo.leave()
    assert owed(lab) == {"bo": 10} and "on its way" in lab.join(link).reload().text
    writer.write_dialogue()
    lab.join(link).work()
    assert owed(lab) == {"bo": 300}
    assert all(sentence.votes_wanted == 1 for sentence in rows(lab.app, Sentence))


def test_only_the_sum_that_was_seen_is_marked_as_paid(lab):
    lab.launch(bundle_size=2, **PLAIN)
    ann = lab.join(lab.invite("ann")).get_ready().write_dialogue()
    ann.leave()
    ann.resume().work()
    with pytest.raises(Refused, match=r"comes to \$3.00"):
        lab.decide("ann", "mark-paid", cents_seen=301)
    lab.decide("ann", "mark-paid", cents_seen=150)
    lab.paid_by_hand = 150
    assert owed(lab) == {"ann": 150}


@pytest.mark.parametrize("comes_back", [True, False])
def test_pay_that_the_last_page_promised_survives_a_time_out(lab, comes_back):
    lab.launch(dialogues=1, bundle_size=4, pay="3", bonus="1")
    ann = lab.join(lab.invite("ann")).get_ready().write_dialogue()
    assert "You are paid the whole $3.00" in ann.text
    lab.wait(minutes=16)
    lab.rounds(1)
    assert not comes_back or lab.way_back in ann.leave()
    assert owed(lab) == {"ann": 400}


def test_validators_who_fail_the_opening_gold_are_told_why_and_use_up_no_place(lab, arrive):
    writing = lab.draft(dialogues=1, gold_per_bundle=6)
    arrive(writing, "ann").write_dialogue()
    lab.launch(writing.validation, **PLAIN)
    for name in ("bo", "cy", "di", "ed"):
        person = lab.join(lab.invite(name)).get_ready()
        while person.has_task:
            person.vote(natural=name != "ed")
        assert "check attention" in person.text and "your share of $3.00" in person.text
    assert 0 < sum(owed(lab).values()) < 300


def test_someone_who_is_blocked_and_never_comes_back_is_stopped_and_paid(lab):
    lab.launch(bundle_size=2, **PLAIN)
    ann = lab.join(lab.invite("ann")).get_ready().write()
    with lab.transaction():
        standing.stop(*workers_named("ann"), "a test")
    lab.wait(minutes=16)
    assert owed(lab) == {"ann": 300} and "The researcher has stopped" in ann.reload().text


def test_a_smaller_place_counts_only_what_others_wrote_of_its_own_first_task(lab):
    lab.launch(dialogues=2, **PLAIN)
    link = lab.invite()
    first, second = (lab.join(link, name).get_ready() for name in ("ann", "bo"))
    second.write().leave()
    first.send(action="skip")
    assert first.has_task and "full" in lab.knock(link, "cy").text


def test_late_practice_text_is_shown_to_someone_who_has_lost_their_place(lab):
    lab.launch(dialogues=1, **PLAIN)
    link = lab.invite()
    ann = lab.join(link, "ann").consent()
    lab.wait(minutes=16)
    lab.join(link, "bo")
    assert "a late try" in ann.write("a late try").text and "so this was not saved" in ann.text


def test_a_bundle_handed_in_unfinished_counts_as_one_of_several(mturk_lab):
    lab = mturk_lab
    lab.launch(dialogues=40, bundle_size=2, bundles_per_worker=2)
    lab.arrive("ANN").get_ready().write_dialogue().leave()
    lab.platform.submit("ANN")
    lab.rounds(1).decide("ANN", "approve")
    lab.rounds(1)
    assert lab.way_back in lab.arrive("ANN").work()


def test_someone_past_prolifics_time_limit_can_finish(prolific_lab):
    lab = prolific_lab
    lab.launch(dialogues=3, bundle_size=3)
    ann = lab.arrive("ANN").get_ready().write_dialogue().write_dialogue()
    lab.platform.give_up("ANN", "TIMED-OUT")
    lapsed = lab.rounds(1).payment("ANN")
    assert (lapsed.state, lapsed.due_cents) == (PaymentState.LAPSED, 134) and lapsed.problem
    assert ann.write().has_task and not lab.rounds(1).is_recruiting()
    assert lab.way_back not in ann.work() and "sent there as a bonus" in ann.text
    assert lab.rounds(2).platform.paid("ANN") == [("bonus", 250)]


def test_the_researcher_decides_on_a_share_once_the_place_is_refilled(prolific_lab):
    lab = prolific_lab
    lab.launch(dialogues=2, bundle_size=2)
    ann = lab.arrive("ANN").get_ready().write_dialogue()
    lab.platform.give_up("ANN", "TIMED-OUT")
    lab.complete("ABE")  # before any round has seen her go
    assert "researcher will decide" in ann.write("too late").text and "too late" in ann.text
    assert lab.rounds(2).platform.paid("ANN") == []
    lab.decide("ANN", "approve")
    assert lab.rounds(1).platform.paid("ANN") == [("bonus", 100)]
    assert lab.books().quote_cents == lab.books().spent_cents


def test_a_refilled_place_is_not_paid_beyond_the_quote(prolific_lab):
    lab = prolific_lab
    lab.launch(dialogues=1)
    lab.arrive("ANN").work()
    lab.platform.give_up("ANN", "TIMED-OUT")
    assert "Please return" in lab.visit(lab.platform.accept("ABE")).text
    assert lab.rounds(2).books().spent_cents == lab.books().quote_cents


@pytest.mark.parametrize("recruiter", ["prolific", "mturk"])
def test_a_submission_without_finished_work_frees_its_task(open_lab, recruiter):
    with open_lab(recruiter) as lab:
        lab.launch(dialogues=1)
        lab.arrive("ANN").get_ready()
        lab.platform.submit("ANN")
        lab.rounds(1)
        assert rows(lab.app, Task)[0].open_slots == 1


def test_a_pause_that_the_platform_has_not_heard_of_is_not_shown_as_done(prolific_lab, researcher):
    lab = prolific_lab
    lab.launch()
    lab.platform.fail("move_study", "drop")
    lab.set_state("paused")
    page = f"/campaigns/{lab.campaign.id}"
    assert lab.rounds(1).is_recruiting() and "may still be live" in researcher.get(page).text
    assert (
        not lab.rounds(1).is_recruiting() and "may still be live" not in researcher.get(page).text
    )
