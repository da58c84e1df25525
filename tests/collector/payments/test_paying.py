"""Paying through either platform. Every test ends with the books checked against the stand-in's."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from sqlalchemy.exc import OperationalError

from collector.core.database import db
from collector.core.errors import Refused
from collector.models.payments import PaymentState
from collector.models.sentences import Sentence, Status
from collector.models.tasks import Task
from collector.payments import outbox
from collector.payments.paying import UNKNOWN
from tests.collector.people import rows

PAY, BONUS = ("pay", 200), ("bonus", 50)
REASON = "Nothing was written in any of the tasks, and the study was never opened. " * 2
APPROVE = {"prolific": "review", "mturk": "ApproveAssignment"}
SEND_BONUS = {"prolific": "pay_bonuses", "mturk": "SendBonus"}


def about_to_finish(lab):
    ann = lab.arrive("ANN").get_ready()
    for _ in rows(lab.app, Task, campaign_id=lab.campaign.id)[0].content["turns"][1:]:
        ann.write()
    return ann, {"step": ann.field("step"), "text": "Lovely, many thanks"}


def test_finished_work_gets_its_pay_and_then_its_bonus(lab):
    lab.launch()
    lab.complete("ANN")
    lab.rounds(3)
    assert lab.platform.paid("ANN") == [PAY, BONUS]
    payment = lab.payment("ANN")
    fees = {"prolific": 67 + 17, "mturk": 40 + 10}[lab.recruiter]
    assert (payment.state, payment.paid_cents, payment.fee_cents) == (PaymentState.PAID, 250, fees)


def test_ten_simultaneous_finishes_give_one_payment_and_the_same_way_back(lab):
    lab.launch()
    ann, last_answer = about_to_finish(lab)

    def finish(_):
        client = lab.app.test_client(use_cookies=False)
        return client.post(ann.url, data=last_answer, follow_redirects=True).text

    with ThreadPoolExecutor(10) as pool:
        (page,) = set(pool.map(finish, range(10)))
    assert lab.way_back in page
    lab.platform.submit("ANN")
    lab.rounds(2)
    assert lab.platform.paid("ANN") == [PAY, BONUS]
    assert len(lab.payments()) == 1


def test_there_is_no_way_back_until_the_last_answer_is_saved(lab, monkeypatch):
    lab.launch()
    ann, last_answer = about_to_finish(lab)
    with monkeypatch.context() as fault:
        full = OperationalError("COMMIT", None, OSError("disk is full"))
        fault.setattr(db.session, "commit", Mock(side_effect=full))
        assert ann.send(**last_answer).response.status_code == 503
    assert lab.way_back not in ann.html + ann.client.get(f"{ann.url}/finished").text
    assert lab.way_back in ann.send(**last_answer).html


def test_ten_simultaneous_arrivals_share_one_submission(lab):
    lab.launch()
    url = lab.platform.accept("ANN")
    with ThreadPoolExecutor(10) as pool:
        pages = set(pool.map(lambda _: lab.visit(url).headers["Location"], range(10)))
    assert len(pages) == len(lab.payments()) == 1


def test_work_that_the_platform_has_approved_is_recorded_and_not_paid_again(lab):
    lab.launch()
    lab.complete("ANN")
    lab.platform.approve("ANN")
    lab.rounds(2)
    assert APPROVE[lab.recruiter] not in lab.platform.calls
    assert lab.platform.paid("ANN") == [PAY, BONUS]


def test_pay_and_bonus_wait_until_the_platform_knows_the_submission_even_across_a_restart(lab):
    lab.launch()
    lab.arrive("ANN").work()
    lab.rounds(3)
    lab.restart()
    assert not {APPROVE[lab.recruiter], SEND_BONUS[lab.recruiter]} & set(lab.platform.calls)
    assert lab.payment("ANN").due_cents == 250
    lab.platform.submit("ANN")
    lab.rounds(2)
    assert lab.platform.calls.count(APPROVE[lab.recruiter]) == 1
    assert lab.platform.paid("ANN") == [PAY, BONUS]


@pytest.mark.parametrize("fault", ["lose", "drop", "refuse", "throttle"])
def test_a_spoilt_approval_ends_in_one_payment(lab, fault):
    lab.launch()
    lab.complete("ANN")
    lab.platform.fail(APPROVE[lab.recruiter], fault)
    lab.rounds(2)
    assert lab.platform.paid("ANN") == [PAY, BONUS]


@pytest.mark.parametrize("fault", ["lose", "refuse", "throttle"])
def test_a_spoilt_bonus_whose_outcome_can_be_known_is_paid_once(lab, fault):
    lab.launch()
    lab.complete("ANN")
    lab.platform.fail(SEND_BONUS[lab.recruiter], fault)
    lab.rounds(3)
    assert lab.platform.paid("ANN") == [PAY, BONUS]
    assert lab.payment("ANN").state is PaymentState.PAID


def test_a_bonus_of_unknown_outcome_waits_for_the_researcher(lab):
    lab.launch()
    lab.complete("ANN")
    lab.platform.fail(SEND_BONUS[lab.recruiter], "drop")
    lab.rounds(2)
    with pytest.raises(Refused):
        lab.decide("ANN", "send-again")  # it may still be on its way
    lab.wait(hours=2)
    lab.rounds(2)
    assert (lab.platform.paid("ANN"), lab.payment("ANN").problem) == ([PAY], UNKNOWN)
    lab.decide("ANN", "send-again")
    lab.rounds(2)
    assert lab.platform.paid("ANN") == [PAY, BONUS]


def test_a_bonus_that_appears_late_is_not_sent_again_even_if_the_researcher_asks(prolific_lab):
    lab = prolific_lab
    lab.platform.slow_bonuses = True
    lab.launch()
    lab.complete("ANN")
    lab.rounds(2)
    lab.wait(hours=2)
    lab.rounds(1)
    lab.decide("ANN", "send-again")
    lab.platform.settle_bonuses()
    lab.rounds(2)
    assert lab.platform.paid("ANN") == [PAY, BONUS]
    assert lab.payment("ANN").state is PaymentState.PAID


def test_a_bonus_that_the_researcher_sent_earlier_is_not_taken_for_ours(prolific_lab):
    lab = prolific_lab
    lab.launch()
    lab.complete("ANN")
    lab.platform.submission_of("ANN")["bonus_payments"].append(50)
    lab.rounds(1)
    assert lab.platform.paid("ANN") == [PAY, BONUS]


def test_one_refused_payment_holds_up_no_other(lab):
    lab.launch()
    lab.complete("ANN")
    lab.complete("ABE")
    lab.platform.fail(APPROVE[lab.recruiter], "refuse")
    lab.rounds(1)
    assert "Insufficient funds" in lab.payment("ANN").problem
    assert (lab.platform.paid("ANN"), lab.platform.paid("ABE")) == ([], [PAY, BONUS])


def test_several_processes_at_once_pay_each_worker_once(lab):
    lab.launch(dialogues=5)
    workers = [f"A{number}" for number in range(5)]
    for worker in workers:
        lab.complete(worker)

    def round_without_a_claim(_):  # as if each one's claim had run out
        with lab.transaction() as launch:
            return outbox.run_round(launch)

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(round_without_a_claim, range(6))) == {None}
    lab.rounds(1)
    assert [lab.platform.paid(worker) for worker in workers] == [[PAY, BONUS]] * 5


def test_only_one_of_several_processes_takes_up_a_launch(prolific_lab):
    lab = prolific_lab
    lab.launch()
    lab.wait(hours=1)
    lab.platform.calls.clear()

    def run_outbox(_):
        with lab.app.app_context():
            outbox.run_outbox()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(run_outbox, range(6)))
    assert lab.platform.calls == ["list_submissions", "get_study"]


@pytest.mark.parametrize("count", [21, 100, 250])
def test_every_page_of_submissions_is_synced(prolific_lab, count):
    lab = prolific_lab
    lab.launch(dialogues=count, budget="1000")
    for number in range(count):
        lab.platform.accept(f"A{number}")
        lab.platform.submit(f"A{number}")
    lab.rounds(1)
    assert len(lab.payments()) == count
    assert lab.books().problem is None


def test_a_submission_without_work_is_neither_paid_nor_rejected_until_a_researcher_says(lab):
    lab.launch()
    lab.arrive("ANN")
    for worker in ("ABE", "AMY"):
        lab.platform.accept(worker)
    for worker in ("ANN", "ABE", "AMY"):
        lab.platform.submit(worker)
    lab.rounds(2)
    assert lab.payment("ANN").problem == "Submitted on the platform after 0 of 1 tasks."
    assert {payment.state for payment in lab.payments()} == {PaymentState.UNDECIDED}
    with pytest.raises(Refused, match="Give a reason"):
        lab.decide("ABE", "reject")
    lab.decide("ANN", "approve")
    lab.decide("ABE", "reject", message=REASON, category="NO_DATA")
    lab.rounds(2)
    assert lab.platform.transfers == [("ANN", *PAY)]
    assert lab.platform.submission_of("ABE")["message"] == REASON.strip()
    assert lab.payment("ABE").state is PaymentState.REJECTED


def test_someone_who_submitted_too_soon_is_paid_once_they_finish(lab):
    lab.launch()
    ann = lab.arrive("ANN")
    lab.platform.submit("ANN")
    lab.rounds(1)
    ann.work()
    lab.rounds(1)
    assert lab.platform.paid("ANN") == [PAY, BONUS]


def test_someone_approved_on_the_platform_while_still_working_gets_their_bonus(lab):
    lab.launch(dialogues=1)
    ann = lab.arrive("ANN")
    lab.platform.submit("ANN")
    lab.platform.approve("ANN")
    lab.rounds(1)
    ann.work()
    lab.rounds(1)
    assert lab.platform.paid("ANN") == [PAY, BONUS]


def test_a_review_period_lets_the_researcher_reject_or_approve_early(lab):
    lab.launch(review_hours=24)
    for worker in ("ANN", "ABE", "AMY"):
        lab.complete(worker)
    lab.rounds(1)
    lab.decide("ABE", "reject", message=REASON, category="LOW_EFFORT")
    lab.decide("AMY", "approve")
    lab.rounds(1)
    assert lab.platform.transfers == [("AMY", *PAY), ("AMY", *BONUS)]
    lab.wait(hours=25)
    lab.rounds(1)
    assert (lab.platform.paid("ANN"), lab.platform.paid("ABE")) == ([PAY, BONUS], [])
    with pytest.raises(Refused, match="is paid"):
        lab.decide("ANN", "reject", message=REASON, category="OTHER")


def test_honest_work_is_paid_although_validators_turn_it_down(lab, arrive):
    lab.launch(review_hours=1)
    lab.complete("ANN")
    for name in ("first", "second"):
        validator = arrive(lab.campaign.validation, name)
        while validator.has_task:
            validator.vote(natural=False)
    assert {sentence.status for sentence in rows(lab.app, Sentence)} == {Status.REJECTED}
    lab.wait(hours=2)
    lab.rounds(1)
    assert lab.platform.paid("ANN") == [PAY, BONUS]


@pytest.mark.parametrize("status", ["TIMED-OUT", "RETURNED"])
def test_work_finished_too_late_for_prolific_is_paid_as_a_bonus(prolific_lab, status):
    lab = prolific_lab
    lab.launch()
    lab.arrive("ANN").work()
    lab.platform.give_up("ANN", status)
    lab.rounds(2)
    assert lab.platform.paid("ANN") == [("bonus", 250)]


def test_a_payment_beyond_the_budget_waits_until_the_budget_is_raised(prolific_lab):
    lab = prolific_lab
    lab.launch(budget="3.34")
    lab.arrive("ANN").work()
    lab.platform.give_up("ANN", "TIMED-OUT")
    lab.rounds(2)
    assert (
        lab.payment("ANN").problem == "The budget is $3.34 short of paying this. Raise the budget."
    )
    assert lab.platform.transfers == []
    lab.set_budget(668)
    lab.rounds(1)
    assert lab.platform.paid("ANN") == [("bonus", 250)]


def test_a_bonus_fee_above_the_quote_cannot_break_the_budget(prolific_lab):
    lab = prolific_lab
    lab.launch(budget="3.34")
    lab.platform.bonus_fee = 0.5
    lab.complete("ANN")
    lab.rounds(1)
    assert lab.platform.paid("ANN") == [PAY]
    assert "$0.08 short" in lab.payment("ANN").problem


def test_work_never_submitted_on_mturk_is_shown_and_can_be_paid_by_hand(mturk_lab):
    lab = mturk_lab
    lab.launch()
    lab.arrive("ANN").work()
    lab.wait(hours=2)
    lab.rounds(1)
    assert lab.payment("ANN").state is PaymentState.STRANDED
    lab.decide("ANN", "mark-paid")
    lab.paid_by_hand = 250
    assert lab.payment("ANN").state is PaymentState.PAID


def test_when_two_workers_hold_one_assignment_in_turn_only_the_second_is_paid(mturk_lab):
    lab = mturk_lab
    lab.launch(dialogues=1)
    ann = lab.arrive("ANN").get_ready()
    ann.autosave(1, text="a half-written thought")
    assert "a half-written thought" in ann.reload().html
    lab.platform.give_up("ANN")
    abe = lab.arrive("ABE")
    assert lab.payment("ANN").reference == lab.payment("ABE").reference
    assert abe.get_ready().has_task and "half-written" not in abe.html
    abe.work()
    lab.platform.submit("ABE")
    lab.rounds(2)
    assert lab.platform.transfers == [("ABE", *PAY), ("ABE", *BONUS)]
    assert lab.way_back not in ann.reload().html
