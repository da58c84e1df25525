"""Server CPU to lease a task, show it and store one answer, beside a bare Flask app.

    python benchmarks/collecting.py [--tasks 20000] [--workers 32] [--answers 3000]

Both apps run under the same gunicorn settings, on SQLite in WAL mode with synchronous=FULL, and
are driven over HTTP. The bare app claims with one UPDATE, and submits with an UPDATE and an
INSERT. CPU time is read from /proc, so this needs Linux.
"""

import itertools
import multiprocessing
import os
import re
import sqlite3
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import click
import sqlalchemy as sa
from flask import Flask, request

from collector import library, server
from collector.app import create_app
from collector.campaigns import create_collection
from collector.database import db
from collector.models.campaigns import Campaign
from collector.models.tasks import Task
from collector.settings import CollectionSettings
from collector.tasks.submissions import find_worker, resume_or_start
from trainer.commands.common import json_option, report

DRAWN = 2000  # distinct dialogues; more tasks than this are copies
Ask = Callable[[str, dict[str, str] | None], str]
Work = Callable[[Ask, int, int], None]  # how one worker gives so many answers


def bare_app(path: Path, tasks: int) -> Flask:
    with closing(sqlite3.connect(path)) as setup, setup:
        setup.executescript(
            "PRAGMA journal_mode=WAL; CREATE TABLE task(id INTEGER PRIMARY KEY, state);"
            "CREATE INDEX open ON task(state); CREATE TABLE answer(task, text);"
        )
        setup.executemany("INSERT INTO task VALUES (?, 0)", zip(range(tasks)))
    app, local = Flask("bare"), threading.local()

    def connection() -> sqlite3.Connection:
        if not hasattr(local, "connection"):
            local.connection = sqlite3.connect(path, timeout=60)
            local.connection.execute("PRAGMA synchronous=FULL")
        return local.connection

    @app.get("/claim")
    def claim() -> str:
        first = "SELECT id FROM task WHERE state=0 LIMIT 1"
        with connection() as database:
            rows = database.execute(f"UPDATE task SET state=1 WHERE id=({first}) RETURNING id")
            return str(rows.fetchall()[0][0])

    @app.post("/submit")
    def submit() -> str:
        task, text = request.form["task"], request.form["text"]
        with connection() as database:
            database.execute("UPDATE task SET state=2 WHERE id=?", [task])
            database.execute("INSERT INTO answer VALUES (?, ?)", [task, text])
        return "stored"

    return app


def bare_work(ask: Ask, worker: int, answers: int) -> None:
    for _ in range(answers):
        ask("/submit", {"task": ask("/claim", None), "text": "somewhere with good noodles"})


def collector_app(home: Path, tasks: int, workers: int) -> tuple[Flask, Work, Work]:
    """The app, and how its writers and its validators work."""
    app = create_app(home)
    with app.app_context():
        settings = CollectionSettings(
            name="Benchmark",
            dataset=library.add_sample_dataset().name,
            contact="nobody",
            dialogues=min(tasks, DRAWN),
            dialogues_per_bundle=1000,
            votes_per_bundle=5000,
            gold_per_bundle=0,
            seed=0,
        )
        campaign = create_collection(settings)
        columns = Task.campaign_id, Task.content, Task.open_slots
        for done in range(DRAWN, tasks, DRAWN):
            copies = sa.select(*columns).filter_by(campaign_id=campaign.id)
            copies = copies.limit(min(DRAWN, tasks - done))
            db.session.execute(sa.insert(Task).from_select(columns, copies))
        assert campaign.validation
        writers, validators = (_pages(part, workers) for part in (campaign, campaign.validation))
        db.session.commit()

    def working(pages: list[str]) -> Work:
        numbers = itertools.count()

        def work(ask: Ask, worker: int, answers: int) -> None:
            page = ask(pages[worker], None)
            for _ in range(answers):
                step = re.findall(r'name="step" value="(.*?)"', page)[0]
                form = {"step": step, "text": f"somewhere with {next(numbers)} kinds of noodles"}
                page = ask(pages[worker], form | {"natural": "yes", "complete": "yes"})

        return work

    return app, working(writers), working(validators)


def _pages(campaign: Campaign, workers: int) -> list[str]:
    """Of workers who are past consent and practice."""
    pages = []
    for number in range(workers):
        worker = find_worker("benchmark", f"{campaign.kind} {number}", rehearsal=False)
        submission = resume_or_start(campaign, worker)
        submission.consented_at, submission.practice_left = time.time(), 0
        pages.append(f"/work/{submission.token}")
    return pages


@contextmanager
def serving(app: Flask) -> Iterator[tuple[int, int]]:
    """The server's port and process id."""
    listener, _ = server.listen("127.0.0.1", 0)
    process = multiprocessing.get_context("fork").Process(
        target=server.serve, args=(app, listener, 1, [])
    )
    process.start()
    try:
        yield listener.getsockname()[1], process.pid or 0
    finally:
        process.terminate()
        process.join()
        listener.close()


def cpu_seconds(pid: int) -> float:
    """Of gunicorn's serving processes."""
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    stats = [
        Path(f"/proc/{child}/stat").read_text().rpartition(")")[2].split() for child in children
    ]
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def measure(port: int, pid: int, work: Work, workers: int, answers: int) -> float:
    """Milliseconds of server CPU for an answer. Any error ends the benchmark."""

    def run(worker: int, count: int) -> None:
        with closing(HTTPConnection("127.0.0.1", port)) as connection:

            def ask(path: str, form: dict[str, str] | None) -> str:
                headers = {"Content-Type": "application/x-www-form-urlencoded"}
                connection.request("POST" if form else "GET", path, urlencode(form or {}), headers)
                response = connection.getresponse()
                if response.status != 200:
                    raise click.ClickException(f"A request ended in status {response.status}.")
                return response.read().decode()

            work(ask, worker, count)

    each = max(answers // workers, 1)
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(run, range(workers), [2] * workers))  # to warm up
        before = cpu_seconds(pid)
        list(pool.map(run, range(workers), [each] * workers))
    return 1000 * (cpu_seconds(pid) - before) / (each * workers)


@click.command()
@click.option("--tasks", default=20_000, help="Open tasks.")
@click.option("--workers", default=32, help="Workers answering at once.")
@click.option("--answers", default=3000, help="Answers timed, of each kind.")
@json_option
def main(tasks: int, workers: int, answers: int, as_json: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        app, write, vote = collector_app(Path(scratch, "home"), tasks, workers)
        with serving(bare_app(Path(scratch, "bare.sqlite"), tasks)) as address:
            bare = measure(*address, bare_work, workers, answers)
        with serving(app) as address:
            sentence, ballot = (measure(*address, work, workers, answers) for work in (write, vote))
    figures = {"tasks": tasks, "bare_ms": bare, "sentence_ms": sentence, "vote_ms": ballot}
    report(figures | {"sentence_ratio": sentence / bare, "vote_ratio": ballot / bare}, as_json)


if __name__ == "__main__":
    main()
