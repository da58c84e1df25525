"""A researcher's installation with one recruiter, and the people who come through it."""

import os
import signal
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
from botocore.httpsession import URLLib3Session

from collector.app import create_app
from collector.core.database import db
from collector.models.campaigns import Campaign, CampaignState
from collector.models.payments import Launch, LedgerEntry, Payment
from collector.payments import decisions, invites, launching, outbox
from collector.payments.plan import read_plan
from tests.collector.people import Visitor, rows
from tests.standins.prolific import PROJECT

PUBLIC_URL = "https://study.example.org"
TERMS = {"pay": "2.00", "bonus": "0.50", "budget": "100", "minutes": 10, "project": PROJECT}


class Person(Visitor):
    """A worker who came through a recruiter, and whose browser keeps no cookies."""

    def __init__(self, app, admission):
        assert admission.status_code == 303, admission.text
        self.client, self.url = app.test_client(use_cookies=False), admission.location

    def answer(self):
        return self.vote() if 'name="natural"' in self.html else self.write()

    def work(self):
        """Do all there is to do, and return the last page."""
        if 'name="version"' in self.reload().html:
            self.get_ready()
        while self.has_task:
            assert self.answer().response.status_code == 200
        return self.leave()

    def leave(self):
        self.response = self.client.post(self.url, data={"action": "finish"}, follow_redirects=True)
        return self.html

    def resume(self):
        return self.send(action="resume")


class Lab:
    def __init__(self, app, collect, monkeypatch, recruiter, platform=None):
        self.app, self.collect, self.monkeypatch = app, collect, monkeypatch
        self.recruiter, self.platform = recruiter, platform
        self.campaign, self.paid_by_hand = None, 0
        self.paid_unasked = 0  # on the platform's own site
        self.way_back = {
            "link": "Your completion code",
            "prolific": "https://app.prolific.com/submissions/complete?cc=",
            "mturk": "/mturk/externalSubmit",
        }[recruiter]
        app.config["PUBLIC_URL"] = PUBLIC_URL

    # The researcher

    def draft(self, dialogues=4, bundle_size=1, **settings):
        self.campaign = self.collect(
            dialogues=dialogues, dialogues_per_bundle=bundle_size, **settings
        )
        with self.transaction():
            campaign = db.session.get(Campaign, self.campaign.id)
            campaign.state = campaign.validation.state = CampaignState.DRAFT
        return self.campaign

    def launch(self, campaign=None, dialogues=4, bundle_size=1, run=True, **plan):
        self.campaign = campaign or self.draft(dialogues, bundle_size)
        with self.transaction():
            campaign = db.session.get(Campaign, self.campaign.id)
            plan = read_plan({"recruiter": self.recruiter} | TERMS | plan)
            launching.confirm(campaign, launching.estimate(campaign, plan), "tester")
        self.rounds(int(run))

    @contextmanager
    def transaction(self):
        """Yields the launch, if there is one yet."""
        with self.app.app_context():
            yield db.session.get(Campaign, self.campaign.id).launch
            db.session.commit()

    def set_state(self, state):
        with self.transaction() as launch:
            launching.set_state(launch, CampaignState(state), "tester")

    def set_budget(self, cents):
        with self.transaction() as launch:
            launching.set_budget(launch, cents, "tester")

    def decide(self, worker, decision, **reason):
        payment_id = self.payment(worker).id
        with self.transaction():
            payment = decisions.find_payment(payment_id)
            decisions.decide(payment, decisions.Decision(decision), "tester", **reason)

    def invite(self, name=None):
        with self.transaction() as launch:
            made = invites.invite_people(launch, [name])[0] if name else invites.open_invite(launch)
            return invites.invite_url(made)

    # The server

    def rounds(self, count):
        for _ in range(count):
            with self.app.app_context():
                problems = outbox.run_now()
            assert "unexpected" not in str(problems.get(self.campaign.id))
        return self

    def round_killed_at(self, step):
        """Run the outbox in a process that gets SIGKILL just before its `step`th commit or call.

        Those are all the points at which a kill makes a difference. False if there are fewer.
        """
        with self.app.app_context():
            db.engine.dispose()  # a connection must not cross a fork
        if child := os.fork():
            code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            assert code in (0, -signal.SIGKILL)
            return code != 0
        steps = iter(range(1, step))

        def mortal(method):
            def call(*arguments, **options):
                if next(steps, None) is None:
                    os.kill(os.getpid(), signal.SIGKILL)
                return method(*arguments, **options)

            return call

        try:
            with self.app.app_context():
                db.session.commit = mortal(db.session.commit)
                for transport in (httpx.Client, URLLib3Session):
                    transport.send = mortal(transport.send)
                outbox.run_now()
            os._exit(0)
        finally:
            os._exit(1)

    def restart(self):
        with self.app.app_context():
            url = db.engine.url.render_as_string(hide_password=False)
        self.app = create_app(self.app.config["HOME"].folder, url)

    def wait(self, hours=0, minutes=0):
        clock, later = time.time, 3600 * hours + 60 * minutes
        self.monkeypatch.setattr(time, "time", lambda: clock() + later)

    # The workers

    def visit(self, url):
        return self.app.test_client(use_cookies=False).get(
            urlsplit(url)._replace(scheme="").geturl()
        )

    def knock(self, link, name="", **form):
        client = self.app.test_client(use_cookies=False)
        return client.post(urlsplit(link).path, data={"name": name} | form)

    def join(self, link, name=""):
        return self.person(self.knock(link, name))

    def person(self, admission):
        return Person(self.app, admission)

    def person_at(self, url):
        return Person(self.app, self.visit(url))

    def arrive(self, worker):
        return self.person_at(self.platform.accept(worker))

    def complete(self, worker):
        assert self.way_back in self.arrive(worker).work()
        self.platform.submit(worker)

    # The books

    def books(self):
        (launch,) = rows(self.app, Launch, campaign_id=self.campaign.id)
        return launch

    def payments(self):
        return rows(self.app, Payment, launch_id=self.books().id)

    def payment(self, worker):
        return [payment for payment in self.payments() if payment.payee == worker][-1]

    def is_recruiting(self):
        if self.recruiter == "prolific":
            return self.platform.study["status"] == "ACTIVE"
        return self.platform.free_places() > 0

    def check_books(self):
        """The ledger adds up, stays within the budget, and matches what really changed hands."""
        launch, payments = self.books(), self.payments()
        entries = rows(self.app, LedgerEntry, launch_id=launch.id)
        reserved = spent = 0
        for entry in entries:
            reserved += entry.reserved_cents
            spent += entry.paid_cents + entry.fee_cents
            assert reserved >= 0 and reserved + spent <= launch.budget_cents + self.paid_unasked
        assert (reserved, spent) == (launch.reserved_cents, launch.spent_cents)
        held = sum(payment.held_cents for payment in payments)
        assert reserved == launch.places * launch.place_cents + held
        owed = sum(each.due_cents for each in payments if each.state == "owed")
        assert spent + owed <= launch.quote_cents + self.paid_unasked
        transfers = sum(cents for *_, cents in self.platform.transfers) if self.platform else 0
        paid = sum(entry.paid_cents for entry in entries)
        assert paid == sum(p.paid_cents for p in payments) == transfers + self.paid_by_hand
