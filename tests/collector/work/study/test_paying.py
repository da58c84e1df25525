import pytest

from collector.core.database import db
from collector.models.workers import Worker
from collector.workers import erasure
from tests.collector.payments.conftest import open_lab, stand_in  # noqa: F401
from tests.collector.work.study.people import Participant, meet
from trainer.chat.interview import Interview


@pytest.fixture(params=["link", "prolific", "mturk"])
def lab(request, open_lab, open_study):  # noqa: F811
    with open_lab(request.param) as lab:
        campaign = open_study(draft=True, dialogues=8, dialogues_per_worker=4)
        lab.launch(campaign, pay="2.00", bonus="1.00")
        yield lab


def admit(lab):
    """The worker, and what their recruiter calls them."""
    name = "ANN1" if lab.platform else "ann"
    person = lab.arrive(name) if lab.platform else lab.join(lab.invite(name))
    participant = Participant.__new__(Participant)
    vars(participant).update(vars(person), worker_id=lab.payment(name).worker_id)
    return participant.reload(), name


def paid(lab, name):
    if lab.platform:
        lab.platform.submit(name)
    lab.rounds(3)
    if not lab.platform:
        lab.paid_by_hand += lab.payment(name).due_cents
        lab.decide(name, "mark-paid")
    return lab.payment(name).paid_cents


def test_each_target_found_earns_a_share_of_the_bonus_even_after_an_erasure(lab):
    ann, name = admit(lab)
    assert "$1.00 in 4 equal shares" in ann.text
    ann.consent()
    for well in (True, False, True, True):
        meet(lab.app, ann, "rule-agent").play(well)
    assert lab.way_back in ann.html
    with lab.transaction():
        erasure.erase(db.session.get(Worker, ann.worker_id))
    assert paid(lab, name) == 200 + 75


def test_a_worker_whose_agent_fails_may_finish_with_the_base_pay(lab, monkeypatch):
    monkeypatch.setattr(Interview, "reply", lambda *_: 1 / 0)
    ann, name = admit(lab)
    ann.consent().begin()
    assert lab.way_back in ann.send(action="finish").html
    assert paid(lab, name) == 200
