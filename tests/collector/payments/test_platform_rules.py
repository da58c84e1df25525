"""What the platforms, and researchers on the platforms' own sites, do behind Facetalk's back."""

import pytest

from collector.models.payments import PaymentState
from collector.payments import attempts
from collector.payments.earnings import RETURN_REQUESTED
from collector.payments.paying import SUBMITTED_AGAIN, UNCLEAR
from collector.recruiters.prolific.client import PAUSED_THERE, STOPPED_THERE
from collector.workers.identities import namesakes, workers_named
from tests.collector.payments.test_paying import APPROVE, BONUS, PAY, REASON

WORKERS = ("ANN", "ABE", "AMY")
STEPS = {
    "prolific": ("review", "get_submission", "price_bonuses"),
    "mturk": ("ApproveAssignment", "ListBonusPayments", "SendBonus"),
}


def payments_page(lab, researcher):
    return researcher.get(f"/campaigns/{lab.campaign.id}/payments").text


@pytest.mark.parametrize(("step", "fault"), [(0, "crash"), (1, "drop"), (2, "crash")])
def test_a_submission_that_always_fails_holds_up_no_other(lab, step, fault):
    lab.launch()
    for worker in WORKERS:
        lab.complete(worker)
    lab.platform.broken[STEPS[lab.recruiter][step], lab.payment("ANN").reference] = fault
    lab.rounds(1)
    assert [lab.platform.paid(worker) for worker in WORKERS[1:]] == [[PAY, BONUS]] * 2
    assert lab.payment("ANN").problem and not lab.books().problem
    lab.platform.broken.clear()
    lab.wait(hours=2)
    if lab.rounds(1).payment("ANN").state is PaymentState.SENDING:
        lab.decide("ANN", "send-again")
    assert lab.rounds(1).platform.paid("ANN") == [PAY, BONUS] and not lab.payment("ANN").problem


def test_submissions_that_time_out_go_to_the_back_of_the_queue(lab, monkeypatch):
    monkeypatch.setattr(attempts, "PATIENCE_SECONDS", 0.05)
    lab.launch()
    for worker in WORKERS:
        lab.complete(worker)
    for worker in WORKERS[:2]:
        lab.platform.broken[APPROVE[lab.recruiter], lab.payment(worker).reference] = "stall"
    assert lab.rounds(1).platform.calls.count(APPROVE[lab.recruiter]) == 1
    assert lab.rounds(2).platform.paid("AMY") == [PAY, BONUS]


def test_an_unreadable_or_unknown_submission_holds_up_no_other(prolific_lab):
    lab = prolific_lab
    lab.launch()
    for worker in WORKERS:
        lab.complete(worker)
    lab.platform.submission_of("ANN")["status"] = "UNKNOWN"
    nameless = lab.platform.submission_of("ABE")
    nameless["participant"] = None
    lab.wait(hours=2)
    lab.rounds(1)
    assert lab.platform.transfers == [("AMY", *PAY), ("AMY", *BONUS)]
    assert lab.payment("ANN").problem == UNCLEAR and "cannot be read" in lab.books().problem
    nameless["participant"] = "ABE"
    assert lab.rounds(1).platform.paid("ABE") == [PAY, BONUS]


def test_a_hit_that_cannot_be_listed_holds_up_no_other(mturk_lab):
    lab = mturk_lab
    lab.launch(dialogues=10)
    lab.complete("ANN")
    for number in range(8):
        lab.platform.accept(f"A{number}")
    lab.complete("ABE")
    first, _ = lab.platform.hits
    lab.platform.broken["ListAssignmentsForHIT", first] = "crash"
    lab.wait(hours=2)
    assert lab.rounds(1).platform.transfers == [("ABE", *PAY), ("ABE", *BONUS)]
    assert lab.payment("ANN").state is PaymentState.OWED
    lab.platform.broken.clear()
    assert lab.rounds(1).platform.paid("ANN") == [PAY, BONUS]


def test_a_hit_too_new_for_the_list_is_not_posted_twice(mturk_lab):
    lab = mturk_lab
    lab.platform.list_lags = True
    lab.platform.fail("CreateHIT", "lose")
    lab.launch()
    assert not lab.rounds(1).books().problem and len(lab.platform.hits) == 1
    lab.complete("ANN")
    assert lab.rounds(1).platform.paid("ANN") == [PAY, BONUS]


def test_an_approval_on_top_of_a_bonus_is_warned_of_and_then_recorded(prolific_lab, researcher):
    lab = prolific_lab
    lab.launch()
    lab.arrive("ANN").work()
    lab.platform.give_up("ANN", "TIMED-OUT")
    lab.set_state("closed")
    for _ in range(2):
        lab.rounds(1).wait(hours=2)
    assert lab.platform.paid("ANN") == [("bonus", 250)]
    assert "Do not approve this on the platform's site" in payments_page(lab, researcher)
    lab.platform.approve("ANN")
    lab.paid_unasked = 267
    assert lab.rounds(2).payment("ANN").paid_cents == 450
    assert "Paid twice" in payments_page(lab, researcher)


def test_a_timed_out_submission_approved_on_the_site_gets_only_its_bonus(prolific_lab):
    lab = prolific_lab
    lab.launch(review_hours=24)
    lab.arrive("ANN").work()
    lab.platform.give_up("ANN", "TIMED-OUT")
    assert lab.rounds(2).platform.transfers == []
    lab.platform.approve("ANN")
    assert lab.rounds(2).platform.paid("ANN") == [PAY, BONUS]
    assert lab.platform.free_places() == 3


def test_someone_who_submits_after_being_paid_by_bonus_is_not_approved(prolific_lab):
    lab = prolific_lab
    lab.launch()
    lab.arrive("ANN").work()
    lab.platform.give_up("ANN", "TIMED-OUT")
    lab.rounds(1).platform.submit("ANN")
    assert lab.rounds(2).platform.paid("ANN") == [("bonus", 250)]
    assert lab.payment("ANN").problem == SUBMITTED_AGAIN


@pytest.mark.parametrize("returns", [True, False])
def test_work_whose_return_was_requested_is_paid_only_if_the_researcher_says(prolific_lab, returns):
    lab = prolific_lab
    lab.launch(review_hours=72)
    lab.complete("ANN")
    lab.rounds(1).platform.request_return("ANN")
    if returns:
        lab.platform.give_up("ANN")
    lab.rounds(1).wait(hours=73)
    assert lab.rounds(2).platform.transfers == []
    assert RETURN_REQUESTED in lab.payment("ANN").problem
    lab.decide("ANN", "approve")
    assert lab.rounds(2).platform.paid("ANN") == ([("bonus", 250)] if returns else [PAY, BONUS])


def test_the_review_period_also_holds_for_pay_that_goes_as_a_bonus(prolific_lab):
    lab = prolific_lab
    lab.launch(review_hours=72)
    for worker in WORKERS:
        lab.arrive(worker).work()
        lab.platform.give_up(worker, "TIMED-OUT")
    lab.rounds(2).decide("ANN", "approve")
    lab.decide("ABE", "reject", message=REASON, category="LOW_EFFORT")
    assert lab.rounds(1).platform.transfers == [("ANN", "bonus", 250)]
    lab.wait(hours=73)
    assert [lab.rounds(1).platform.paid(worker) for worker in WORKERS[1:]] == [[], [("bonus", 250)]]


@pytest.mark.parametrize("where", ["here", "there"])
def test_a_study_that_prolific_pauses_after_a_rejection_is_started_again(prolific_lab, where):
    lab = prolific_lab
    lab.launch(dialogues=2, review_hours=24)
    lab.complete("ANN")
    lab.arrive("ABE")
    lab.platform.submit("ABE")
    assert not lab.rounds(1).is_recruiting()
    if where == "here":
        lab.decide("ABE", "reject", message=REASON, category="NO_DATA")
    else:
        lab.platform.reject("ABE")
    assert lab.rounds(1).is_recruiting() and not lab.books().problem
    lab.complete("AMY")
    lab.wait(hours=25)
    assert lab.rounds(1).platform.paid("AMY") == [PAY, BONUS]


@pytest.mark.parametrize(("action", "said"), [("PAUSE", PAUSED_THERE), ("STOP", STOPPED_THERE)])
def test_a_study_halted_on_the_site_stays_so_and_the_dashboard_says_it(
    prolific_lab, researcher, action, said
):
    lab = prolific_lab
    lab.launch(dialogues=2)
    lab.complete("ANN")
    lab.arrive("ABE")
    lab.platform.give_up("ABE")  # which is no reason for Prolific to pause
    lab.platform.transition(action)
    assert not lab.rounds(2).is_recruiting() and lab.platform.paid("ANN") == [PAY, BONUS]
    assert said in researcher.get("/").text
    if action == "PAUSE":
        for state in ("paused", "open"):
            lab.set_state(state)
            lab.rounds(1)
        assert lab.is_recruiting() and not lab.books().problem


def test_a_study_paused_for_want_of_work_is_not_shown_as_recruiting(prolific_lab, researcher):
    lab = prolific_lab
    lab.launch(dialogues=1, review_hours=24)
    lab.complete("ANN")
    lab.rounds(1).platform.reject("ANN")
    assert not lab.rounds(1).is_recruiting()
    assert "paused on the platform" in researcher.get(f"/campaigns/{lab.campaign.id}").text


def test_a_study_that_is_still_being_published_is_paused_once_it_can_be(prolific_lab):
    lab = prolific_lab
    lab.platform.slow_publishing = True
    lab.launch()
    lab.set_state("paused")
    assert "still publishing" in lab.rounds(1).books().problem
    lab.platform.finish_publishing()
    assert not lab.rounds(1).is_recruiting() and not lab.books().problem


def test_undecided_work_that_the_platform_approves_in_the_end_is_recorded(lab):
    lab.launch()
    lab.arrive("ANN")
    lab.platform.submit("ANN")
    lab.rounds(1).wait(hours=31 * 24)
    assert lab.rounds(1).payment("ANN").paid_cents == 200


def test_a_rejection_that_is_overridden_on_mturk_is_recorded(mturk_lab):
    lab = mturk_lab
    lab.launch(dialogues=1, review_hours=1)
    lab.complete("ANN")
    lab.rounds(1).platform.reject("ANN")
    lab.rounds(2).platform.approve("ANN")
    assert lab.rounds(2).platform.paid("ANN") == [PAY, BONUS]


def test_two_people_who_held_one_assignment_are_not_namesakes(mturk_lab):
    lab = mturk_lab
    lab.launch(dialogues=1)
    lab.arrive("ANN")
    lab.platform.give_up("ANN")
    lab.complete("ABE")
    with lab.transaction():
        assert not namesakes(workers_named("ANN"))
