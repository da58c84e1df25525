"""Whatever happens, in whatever order, the books balance and all finished work is paid once."""

import os
import random
from collections import Counter

import pytest

from collector.database import db
from collector.models.payments import PaymentState
from collector.models.sentences import Sentence
from collector.models.workers import Submission, Worker
from collector.payments.decisions import Decision, decide, find_payment
from collector.quality import standing
from tests.collector.invariants import check_work
from tests.collector.payments.lab import Person
from tests.collector.people import rows

EVENTS = [*["arrive", "finish", "submit"] * 2, "quit", "fault", "pause", "raise"]
FRAGILE = {
    "prolific": ["review", "pay_bonuses", "update_study", "move_study", "list_submissions"],
    "mturk": ["ApproveAssignment", "SendBonus", "CreateHIT", "ListAssignmentsForHIT"],
}


@pytest.mark.parametrize("seed", range(2))
def test_events_in_any_order(lab, seed):
    rng, platform = random.Random(seed), lab.platform
    lab.launch(dialogues=5, budget="11")
    working, finished, submitted, gone, ceiling = {}, [], [], [], 1100
    for turn in range(40):
        event = rng.choice(EVENTS)
        if event == "arrive" and lab.is_recruiting() and platform.free_places():
            admission = lab.visit(platform.accept(worker := f"A{turn}"))
            if admission.status_code == 303:
                working[worker] = Person(lab.app, admission)
            else:  # a HIT whose creation is still in doubt
                platform.give_up(worker)
        elif event == "finish" and working:
            working.pop(worker := rng.choice(list(working))).work()
            finished.append(worker)
        elif event == "submit" and finished:
            platform.submit(worker := finished.pop(0))
            submitted.append(worker)
        elif event == "quit" and working:
            del working[worker := rng.choice(list(working))]
            platform.give_up(worker)
            gone.append(worker)
        elif event == "fault":
            platform.fail(
                rng.choice(FRAGILE[lab.recruiter]), rng.choice(["lose", "drop", "refuse"])
            )
        elif event == "pause":
            lab.set_state(rng.choice(["paused", "open", "open"]))
        elif event == "raise":
            lab.set_budget(ceiling := ceiling + 200)
        lab.rounds(rng.random() < 0.4)

    platform.faults.clear()
    for worker in finished:
        platform.submit(worker)
    for worker in working:
        platform.give_up(worker)
    lab.set_state("closed")
    for _ in range(2):
        lab.rounds(1)
        lab.wait(hours=2)
    for payment in lab.payments():
        if payment.state is PaymentState.SENDING:
            lab.decide(payment.payee, "send-again")
    lab.rounds(1)
    for worker in submitted + finished:
        assert platform.paid(worker) in ([("pay", 200)], [("pay", 200), ("bonus", 50)])
        assert lab.payment(worker).state is PaymentState.PAID
    assert not any(map(platform.paid, [*gone, *working]))
    assert (lab.books().reserved_cents, lab.books().due_at) == (0, None)


class Crowd:
    """Invitees and guests who come, go, time out and are stopped, from pages however old."""

    def __init__(self, lab, rng):
        self.lab, self.rng, self.anyone = lab, rng, lab.invite()
        self.links = {name: lab.invite(name) for name in ("ann", "bo")}
        self.links |= dict.fromkeys(("cy", "di", "ed"), self.anyone)
        self.people = {}

    def join(self, name):
        admission = self.lab.knock(self.links[name], self.rng.choice([name, name.upper()]))
        if admission.status_code == 303:
            self.people[name] = Person(self.lab.app, admission).reload()

    def write(self, name):
        if person := self.people.get(name):
            if 'name="version"' in person.html:
                person.get_ready()
            for _ in range(self.rng.choice([1, 3])):
                person.write() if person.has_task else person.reload()

    def skip(self, name):
        name in self.people and self.people[name].send(action="skip")

    def leave(self, name):
        name in self.people and self.people[name].leave()

    def resume(self, name):
        name in self.people and self.people[name].resume()

    def wait(self, name):
        self.lab.wait(minutes=self.rng.choice([10, 20, 90]))

    def block(self, name):
        self._to_their_worker(name, lambda worker: standing.stop(worker, "a test"))

    def reinstate(self, name):
        self._to_their_worker(name, standing.reinstate)

    def pay(self, name):
        for payment in self.lab.rounds(1).payments():
            if payment.payee.lower() == name and payment.state is PaymentState.OWED:
                with self.lab.transaction():
                    decide(find_payment(payment.id), Decision.MARK_PAID, "tester")
                self.lab.paid_by_hand += payment.due_cents

    def _to_their_worker(self, name, action):
        for payment in self.lab.payments():
            if payment.payee.lower() == name:
                with self.lab.transaction():
                    action(db.session.get(Worker, payment.worker_id))


MOVES = {
    "join": 6, "write": 8, "leave": 2, "resume": 3, "wait": 1.5, "skip": 0.5,
    "block": 0.5, "reinstate": 2, "pay": 2,
}  # fmt: skip


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 2))))
def test_places_move_in_any_order(link_lab, seed):
    lab, rng = link_lab, random.Random(seed)
    lab.launch(dialogues=6, bundle_size=2, budget=rng.choice(["7.50", "100"]))
    crowd, best = Crowd(lab, rng), Counter()
    for move in rng.choices(list(MOVES), list(MOVES.values()), k=70):
        getattr(crowd, move)(rng.choice(list(crowd.links)))
        lab.rounds(rng.random() < 0.3).check_books()
        check_work(lab.app)
        earned = Counter()
        for payment in lab.payments():
            if payment.state is not PaymentState.WORKING:
                cents = payment.paid_cents + payment.due_cents
                assert cents >= best[payment.id], "pay that was earned is never lost"
                best[payment.id] = cents
            earned[payment.payee.lower()] += best[payment.id]
        assert max(earned.values(), default=0) <= 250 and earned.total() <= 750

    lab.set_state("closed")
    lab.wait(hours=2)
    lab.rounds(1)
    written = Counter(sentence.submission_id for sentence in rows(lab.app, Sentence))
    places = {place.id: place for place in rows(lab.app, Submission)}
    for payment in lab.payments():
        is_due = written[payment.submission_id] > 0 or places[payment.submission_id].earned
        assert (payment.paid_cents + payment.due_cents > 0) == is_due
    assert written and lab.books().reserved_cents == sum(each.due_cents for each in lab.payments())
