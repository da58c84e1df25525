"""Erasure leaves no copy in any table or file, and finds a person by any name that they gave."""

import sqlite3
import subprocess
from contextlib import closing

import pytest
import sqlalchemy as sa

from collector.app import create_app
from collector.core import wal
from collector.core.database import db
from collector.models.accounts import AuditEntry
from collector.models.campaigns import Campaign
from collector.models.jobs import Job, JobKind, JobState
from collector.models.sentences import Sentence
from collector.models.tasks import Task
from collector.models.workers import Worker
from collector.sentences.harvest import harvest_new
from collector.sentences.progress import funnel
from tests.collector.core.test_damage import on_released
from tests.collector.dashboard.pages import press
from tests.collector.invariants import all_rows, check_work
from tests.collector.payments.lab import Lab
from tests.collector.people import rows
from tests.collector.test_faults import command, on_sqlite
from tests.collector.test_lasting import stored  # noqa: F401


@pytest.fixture
def lab(app, collect, monkeypatch):
    return Lab(app, collect, monkeypatch, "link")


@pytest.fixture
def run(app, database_url):
    return lambda *words: command(
        *words, "--home", app.config["HOME"].folder, database=database_url
    )


def holders(app, words):
    """The tables and the files that hold `words`, in any case."""
    home = app.config["HOME"].folder
    tables = [name for name, found in all_rows(app).items() if words in str(found).casefold()]
    # In another process: closing a file here would drop this one's locks on the database.
    search = ["grep", "-rlai", words, "."]
    return (
        tables + subprocess.run(search, cwd=home, capture_output=True, check=False).stdout.split()
    )


def test_every_worker_of_a_name_is_erased_and_only_pay_keeps_it(lab, app, run, arrive, researcher):
    lab.launch(dialogues=4)
    invitee = lab.join(lab.invite("émile@lab.example")).get_ready().write("Zanzibar, I said")
    invitee.autosave(1, text="a Zanzibar draft")
    idle = lab.join(lab.invite(), "Nobody@lab.example")
    lab.invite("nobody@lab.example")
    arrive(lab.campaign.validation, "bob").vote()
    arrive(lab.campaign.validation, "cat").vote()
    with app.app_context():
        harvest_new()
    first = lab.campaign
    lab.launch(dialogues=1)
    guest = lab.join(lab.invite(), "ÉMILE@lab.example").get_ready().write("More Zanzibar")
    guest.work()
    code, page = lab.payments()[0].reference, f"/campaigns/{lab.campaign.id}/workers"
    for name in (code.lower(), "Émile@lab.example"):
        assert researcher.get(f"{page}?name={name}").html.count(f"{page}/") == 1
    assert (
        run("block", "Émile@Lab.example", "--reason", "wrote Zanzibar").stderr.count("Blocked") == 2
    )
    assert run("block", code).stderr.endswith("was already blocked\n")
    assert len(holders(app, "zanzibar")) > 4

    assert run("erase", "Émile@lab.example", "--yes").stderr.count("w-") == 2
    assert run("erase", "nobody@lab.example", "--yes").stderr.count("w-") == 2
    assert not holders(app, "zanzibar") and not holders(app, "nobody@lab")
    assert [name for name in holders(app, "@lab.example") if isinstance(name, str)] == ["payment"]
    assert "erased" in idle.reload().text
    again = run("erase", "émile@lab.example")
    assert (again.exit_code, again.stderr) == (0, "That worker had already been erased\n")
    assert len([each for each in rows(app, AuditEntry) if each.action.startswith("Erased")]) == 2

    assert f"{page}/" not in researcher.get(f"{page}?name={code}").html
    researcher.get(f"{page}/{lab.payments()[0].worker_id}")
    press(researcher, "Mark as paid")
    assert "Marked as paid" in researcher.text and lab.payments()[0].paid_cents == 250
    assert "lab.example" not in researcher.html and code not in researcher.html

    with app.app_context():
        counts = [funnel(db.session.get(Campaign, each.id)) for each in (first, lab.campaign)]
    assert [(each.dialogues_written, each.dialogues) for each in counts] == [(0, 4), (0, 1)]
    assert arrive(lab.campaign, "dan").field("step").endswith(".0")
    assert arrive(first, "dan").field("step").endswith(".0")
    check_work(app)


@on_sqlite
def test_the_dashboard_offers_namesakes_and_a_blocked_rewrite_is_reported(
    lab, app, run, researcher, monkeypatch
):
    lab.launch()
    lab.join(lab.invite("zoë"))
    with lab.transaction():
        db.session.add(Worker(platform="link", external_id="zoë", rehearsal=True))
    researcher.get("/campaigns/1/workers/1")
    monkeypatch.setattr(wal, "EMPTYING_SECONDS", 0.01)
    with closing(sqlite3.connect(app.config["HOME"].folder / "facetalk.sqlite")) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM worker").fetchall()
        press(researcher, "Erase ", confirmed="on", also="2")
    assert "may still hold copies" in researcher.text and holders(app, "zoë")
    assert all(worker.erased_at for worker in rows(app, Worker))
    monkeypatch.undo()
    assert run("erase", rows(app, Worker)[0].pseudonym).exit_code == 0 and not holders(app, "zoë")


@on_released
def test_older_gold_is_reworded_training_starts_over_and_runs_are_named(stored):  # noqa: F811
    home = stored / "home"
    app = create_app(home)
    with app.app_context():
        settings = {"dataset": next(home.glob("datasets/*")).name, "language": "collected"}
        job = Job(kind=JobKind.TRAINING, name="cut short", settings=settings, state=JobState.FAILED)
        db.session.add(job)
        quoted = db.session.get(Task, db.session.get(Sentence, 2).ballot_id).content
        db.session.add(Task(campaign_id=4, content=quoted, gold=True, open_slots=0))
        gold = "SELECT id, gold FROM task WHERE gold IS NOT NULL ORDER BY id"
        before = db.session.execute(sa.text(gold)).all()
        db.session.commit()
    (part := home / "jobs" / str(job.id)).mkdir(parents=True)
    (part / "ngrams.json").write_text("and delivery xb")

    def quoting():
        found = all_rows(app, "campaign", "task")
        quotes = [row for row in found["task"] if row.gold is not None] + found["campaign"]
        return [row for row in quotes if any(f" x{n}'" in str(row) for n in "bcdef")]

    assert quoting()
    (dataset := next(home.glob("datasets/*"))).rename(stored / "away")
    first = command("erase", "ann", "--yes", "--home", home)
    assert first.exit_code == 1 and "campaign 3 may still quote them" in first.stderr
    assert "the run “posterior”" in first.stderr and not part.exists()
    (stored / "away").rename(dataset)
    assert command("erase", rows(app, Worker)[0].pseudonym, "--home", home).exit_code == 0
    assert not quoting()
    with app.app_context():
        assert db.session.execute(sa.text(gold)).all() == before
    assert command("erase", "eve", "--yes", "--home", home).exit_code == 0
    assert command("erase", "fay", "--yes", "--home", home).exit_code == 0
    assert not holders(app, "the usual")
    assert all(place[:7] == b"./runs/" for place in holders(app, "stars and delivery xb"))
