"""Kill the paying process at every step of its round, then let another carry on."""

import itertools

import pytest

from collector.models.payments import PaymentState

PAY, BONUS = ("pay", 200), ("bonus", 50)

pytestmark = [
    pytest.mark.parametrize(
        ("recruiter", "shared_app"),
        [("prolific", "postgresql"), ("mturk", "sqlite")],
        indirect=["shared_app"],
    ),
    pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning"),
]


def each_kill(open_lab, recruiter, prepare):
    """Labs whose outbox was killed at its first step, at its second, and so on to its last."""
    for step in itertools.count(1):
        with open_lab(recruiter) as lab:
            prepare(lab)
            if not lab.round_killed_at(step):
                assert step > 10
                return
            lab.wait(minutes=4)  # for the dead process's claim to run out
            yield lab
            lab.wait(minutes=-4)


def test_a_kill_while_publishing_publishes_once(open_lab, recruiter):
    for lab in each_kill(open_lab, recruiter, lambda lab: lab.launch(dialogues=3, run=False)):
        lab.rounds(1)
        assert (lab.is_recruiting(), lab.platform.free_places()) == (True, 3)


def test_a_kill_while_paying_pays_nobody_twice_and_leaves_nobody_unpaid(open_lab, recruiter):
    def finish_work(lab):
        lab.launch(dialogues=1)
        lab.complete("ANN")

    asked = 0
    for lab in each_kill(open_lab, recruiter, finish_work):
        lab.rounds(1)
        if lab.payment("ANN").state is PaymentState.SENDING:
            lab.wait(hours=2)
            lab.rounds(1)
            assert lab.platform.paid("ANN") == [PAY]
            lab.decide("ANN", "send-again")
            lab.rounds(1)
            lab.wait(hours=-2)
            asked += 1
        assert lab.platform.paid("ANN") == [PAY, BONUS]
        assert lab.payment("ANN").state is PaymentState.PAID
    assert asked == 1  # only a kill between recording the attempt and sending it leaves a doubt
