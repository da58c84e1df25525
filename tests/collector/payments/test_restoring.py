"""A backup knows nothing of what was paid after it, and nobody is paid twice for that."""

from contextlib import contextmanager

import pytest

from collector import backups
from collector.app import create_app
from collector.core.database import db
from collector.models.payments import PaymentState
from tests.collector.invariants import all_rows

PAY, BONUS = ("pay", 200), ("bonus", 50)


@pytest.fixture
def forgetting(tmp_path):
    """Backs a lab up, and after the block moves it to the restored backup."""

    @contextmanager
    def forgetting(lab):
        with lab.app.app_context():
            backups.back_up(tmp_path / "backup")
        yield
        public_url, lab.app = lab.app.config["PUBLIC_URL"], create_app(tmp_path / "restored")
        lab.app.config["PUBLIC_URL"] = public_url
        with lab.app.app_context():
            lab.paused = backups.restore(tmp_path / "backup", "tester").paused
            db.session.commit()

    return forgetting


def test_every_row_comes_back(link_lab, forgetting):
    lab = link_lab
    lab.launch()
    lab.join(lab.invite("ann")).work()
    lab.decide("ann", "mark-paid")
    lab.paid_by_hand, before = 250, all_rows(lab.app)
    with forgetting(lab):
        lab.invite("too late")
    after = all_rows(lab.app)
    assert after["audit_entry"].pop().action == "Restored a backup"
    assert after == before and not lab.paused


def test_a_bonus_sent_after_the_backup_is_not_sent_again(lab, forgetting):
    lab.launch()
    lab.complete("ANN")
    late = lab.arrive("ABE")
    late.work()
    with forgetting(lab):
        lab.rounds(1)
    assert lab.paused == [lab.campaign.id]
    lab.platform.submit("ABE")
    lab.rounds(1)
    assert lab.payment("ANN").state is PaymentState.PAID
    assert lab.platform.paid("ABE") == [PAY]  # his might still be on its way to the platform's list
    lab.wait(hours=2)
    lab.rounds(1)
    assert lab.platform.paid("ANN") == lab.platform.paid("ABE") == [PAY, BONUS]
    assert not lab.is_recruiting()


def test_a_bonus_of_another_amount_waits_for_the_researcher(prolific_lab, forgetting):
    lab = prolific_lab
    lab.launch()
    lab.complete("ANN")
    with forgetting(lab):
        lab.platform.submission_of("ANN")["bonus_payments"].append(75)
    lab.wait(hours=2)
    lab.rounds(2)
    assert lab.platform.paid("ANN") == [PAY] and "after the backup" in lab.payment("ANN").problem
    lab.decide("ANN", "send-again")
    lab.rounds(1)
    assert lab.platform.paid("ANN") == [PAY, BONUS]
