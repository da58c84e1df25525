"""Two servers on one database and one home folder, behind a balancer that alternates."""

import itertools
import time
from contextlib import ExitStack

import httpx
import pytest
import sqlalchemy as sa
from werkzeug import Request, Response

from collector import library
from collector.core.database import db
from collector.models.chats import Exchange
from collector.models.payments import Launch, PaymentState
from collector.models.sentences import Sentence
from collector.models.tasks import Task
from tests.collector.payments.conftest import open_lab, prolific_lab, stand_in  # noqa: F401
from tests.collector.payments.lab import Person
from tests.collector.people import rows
from tests.collector.tasks.test_leasing import at_once
from tests.collector.test_serving import running

pytestmark = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)


@pytest.fixture
def start_servers(app, monkeypatch):
    """From then on, every request to `app` goes to one of the two, in turn."""

    def start():
        words = "serve", "--processes", 1, "--home", app.config["HOME"].folder
        turns = itertools.cycle([stack.enter_context(running(*words))[1] for _ in range(2)])
        client = stack.enter_context(httpx.Client(timeout=120, trust_env=False))

        @Request.application
        def balance(request):
            headers = [*request.headers, ("Connection", "close")]
            address, body = next(turns) + request.full_path, request.get_data()
            sent = httpx.Request(request.method, address, headers=headers, content=body)
            reply = client.send(sent)
            return Response(reply.content, reply.status_code, reply.headers.multi_items())

        monkeypatch.setattr(app, "wsgi_app", balance)

    with ExitStack() as stack:
        yield start


def test_they_keep_a_budget_and_each_tasks_quota(open_lab, start_servers):  # noqa: F811
    with open_lab("link") as lab:
        lab.launch(dialogues=8, budget="15")  # six places, at 2.50
        link = lab.invite()
        start_servers()
        knocks = at_once(lambda name: lab.knock(link, name), [f"guest {n}" for n in range(24)])
        assert sum("is full" in knock.text for knock in knocks) == 18
        admitted = [Person(lab.app, knock) for knock in knocks if knock.status_code == 303]
        assert [lab.way_back in page for page in at_once(Person.work, admitted)] == [True] * 6
        turns = [
            (task.id, step)
            for task in rows(lab.app, Task, campaign_id=lab.campaign.id)[:6]
            for step in range(len(task.content["turns"]))
        ]
        assert sorted((s.task_id, s.step) for s in rows(lab.app, Sentence)) == turns


def test_they_pay_each_worker_once(prolific_lab, start_servers):  # noqa: F811
    lab, names = prolific_lab, ["ANN", "BOB", "CAT"]
    lab.launch(dialogues=3)
    start_servers()
    at_once(lab.complete, names)
    deadline = time.monotonic() + 120
    while {payment.state for payment in lab.payments()} != {PaymentState.PAID}:
        assert time.monotonic() < deadline
        with lab.transaction():  # a round is always due, so both servers keep trying for one
            db.session.execute(sa.update(Launch).values(due_at=0))
        time.sleep(0.1)
    assert [lab.platform.paid(name) for name in names] == [[("pay", 200), ("bonus", 50)]] * 3
    assert lab.platform.calls.count("create_study") == 1


def test_they_share_a_login_and_continue_each_others_chats(
    app, researcher, sample_run, start_servers
):
    start_servers()
    with app.app_context():
        library.add_run(sample_run.folder, "agent")
        db.session.commit()
    researcher.post("/runs/1/chats")
    for text in ("I want Thai food", "in Denver", "something cheap"):  # one request each
        researcher.post("/chats/1", text=text, position=researcher.field("position"))
    understood = rows(app, Exchange)[-1].reply["understood"]
    assert understood == {"cuisine": ["Thai"], "city": ["Denver"], "price": ["cheap"]}
