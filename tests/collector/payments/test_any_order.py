"""Whatever happens, in whatever order, the books balance and all finished work is paid once."""

import os
import random
from collections import Counter

import pytest

from collector.core.database import db
from collector.models.payments import SETTLED, PaymentState
from collector.models.sentences import Sentence
from collector.models.workers import Submission, Worker
from collector.payments.decisions import Decision, decide, find_payment
from collector.sentences import standing
from tests.collector.invariants import check_work
from tests.collector.payments.lab import Person
from tests.collector.people import rows

FRAGILE = {
    "prolific": ["review", "pay_bonuses", "update_study", "move_study", "list_submissions"],
    "mturk": ["ApproveAssignment", "SendBonus", "CreateHIT", "ListAssignmentsForHIT"],
}
SEEDS = range(int(os.environ.get("SEEDS", 2)))


class Market:
    """A platform's workers, who come, work, leave and submit, and a researcher on its site."""

    def __init__(self, lab, rng):
        self.lab, self.rng, self.platform = lab, rng, lab.platform
        self.people, self.status = {}, {}  # each person's pages, and what the platform has of them
        self.ceiling = lab.books().budget_cents

    def anyone(self, *statuses):
        names = [name for name, status in self.status.items() if status in statuses]
        return self.rng.choice(names) if names else None

    def arrive(self):
        if self.lab.is_recruiting() and self.platform.free_places() > 0:
            name = f"A{self.rng.getrandbits(32)}"
            admission = self.lab.visit(self.platform.accept(name))
            if admission.status_code == 303:
                self.people[name] = Person(self.lab.app, admission).reload().get_ready()
                self.status[name] = "active"
            else:  # a posting that is still in doubt, or a place that the quote does not cover
                self.platform.give_up(name)

    def write(self):
        if name := self.anyone("active", "gone"):
            person = self.people[name].reload()
            person.write() if person.has_task else person.resume()

    def finish(self):
        if name := self.anyone("active", "gone"):
            self.people[name].work()

    def submit(self):
        if name := self.anyone("active"):
            if self.rng.random() < 0.8:
                self.people[name].work()
            self.platform.submit(name)
            self.status[name] = "submitted"

    def quit(self):
        if name := self.anyone("active"):
            self.platform.give_up(name, *["TIMED-OUT"] * (self.lab.recruiter == "prolific"))
            self.status[name] = "gone"

    def review(self):
        if (name := self.anyone("submitted")) and not self.platform.paid(name):
            asking = ["request_return"] * (self.lab.recruiter == "prolific")
            self.status[name] = self.rng.choice(["approve", "reject", *asking])
            getattr(self.platform, self.status[name])(name)

    def fault(self):
        fault = self.rng.choice(["lose", "drop", "refuse", "crash", "crash-after"])
        self.platform.fail(self.rng.choice(FRAGILE[self.lab.recruiter]), fault)

    def pause(self):
        self.lab.set_state(self.rng.choice(["paused", "open", "open"]))

    def spend_more(self):
        self.ceiling += 200
        self.lab.set_budget(self.ceiling)


EVENTS = {
    "arrive": 5, "write": 2, "finish": 1, "submit": 3, "quit": 1, "review": 1.5,
    "fault": 1, "pause": 0.5, "spend_more": 1,
}  # fmt: skip


@pytest.mark.parametrize("seed", SEEDS)
def test_events_on_a_platform_in_any_order(lab, seed):
    rng, platform = random.Random(seed), lab.platform
    lab.launch(dialogues=6, budget="11")
    market = Market(lab, rng)
    for event in rng.choices(list(EVENTS), list(EVENTS.values()), k=40):
        getattr(market, event)()
        lab.rounds(rng.random() < 0.4)
        check_work(lab.app)

    platform.faults.clear()
    while market.anyone("active"):
        market.quit()
    lab.rounds(1).check_books()
    lab.set_state("closed")
    lab.set_budget(10_000)  # for those whose places were refilled
    for _ in range(2):
        lab.rounds(1).wait(hours=2)
    for payment in lab.payments():
        if payment.state is PaymentState.SENDING:
            lab.decide(payment.payee, "send-again")
    lab.rounds(1)
    earned = {place.id for place in rows(lab.app, Submission) if place.earned}
    for name, status in market.status.items():
        payment, paid = lab.payment(name), sum(cents for _, cents in platform.paid(name))
        is_payable = status == "submitted" or (status, lab.recruiter) == ("gone", "prolific")
        is_due = status == "approve" or (is_payable and payment.submission_id in earned)
        assert paid in ((200, 250) if is_due else (0,)), (name, status)
        assert payment.state in SETTLED or payment.problem, "what is left waits for a researcher"
    waiting = [each for each in lab.payments() if each.state not in SETTLED]
    assert lab.books().reserved_cents <= len(waiting) * lab.books().place_cents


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


@pytest.mark.parametrize("seed", SEEDS)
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
