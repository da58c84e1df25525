"""The collector's start, workers' pages under load, and the commands that process their work."""

import itertools
import statistics
import time
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from benchmarks import generating, inputs
from benchmarks.bench import Bench, Figures
from benchmarks.measuring import Failed, command, percentiles, so_far, timed
from benchmarks.web import Browser, Installation, Server, at_once, serving
from collector import library
from collector.app import create_app
from collector.core.database import db
from collector.models.campaigns import Campaign
from collector.models.sentences import Sentence, Vote
from collector.models.tasks import Lease, Task
from collector.tasks.submissions import find_worker, resume_or_start
from collector.work.paraphrase.creating import create_collection
from collector.work.paraphrase.settings import CollectionSettings

DRAWN = 2000  # distinct dialogues; more tasks than this are copies
WORKERS, ROUNDS, ANSWERS = 32, 6, 15  # each worker's answers in each round
STARTS = 5
NAMED = "--name", "Benchmark", "--contact", "nobody", "--dataset", "dataset"

_numbers = itertools.count()


def start(bench: Bench) -> Figures:
    """The median of five, of each `--help` and of `serve` until it has answered a request."""

    def serve(installation: Installation) -> Figures:
        started = time.perf_counter()
        with installation.served() as server:
            Browser(server).open("/login")
            return so_far(server.pid, since=started)

    homes = [Installation(bench.scratch / str(number)) for number in range(STARTS)]
    costs = {
        "trainer --help": [command("trainer", "--help") for _ in homes],
        "collector --help": [command("collector", "--help") for _ in homes],
        "serve, first start": [serve(home) for home in homes],
        "serve": [serve(home) for home in homes],
    }
    return {
        name: {key: statistics.median(cost[key] for cost in each) for key in each[0]}
        for name, each in costs.items()
    }


def campaign(bench: Bench) -> Figures:
    """`campaign create`, which draws every dialogue."""
    installation, dialogues = Installation(bench.scratch), bench.scaled(100, 20_000)
    installation.command("add", "dataset", inputs.films(bench), "--name", "dataset")
    words = "campaign", "create", *NAMED, "--dialogues", dialogues, "--home", installation.home
    return {"dialogues": dialogues} | command("collector", *words)


def leasing(bench: Bench) -> Figures:
    """Server CPU to store an answer, lease the next task and show it, beside a bare Flask app.

    The two take turns in short rounds, so that a change in the machine's load reaches both.
    """
    tasks, installation = bench.scaled(2000, 20_000), Installation(bench.scratch / "home")
    app = create_app(installation.home)
    with app.app_context():
        writing = _collection(tasks)
        assert writing.validation
        writers, validators = _ready_workers(writing), _ready_workers(writing.validation)
        db.session.commit()
    answers = WORKERS * ROUNDS * ANSWERS
    with (
        serving("benchmarks.bare", bench.scratch / "bare.sqlite", tasks + answers) as bare,
        installation.served() as server,
    ):
        crowds = {
            "bare": (bare, _claim_and_submit, [Browser(bare) for _ in writers]),
            "sentence": (server, _answer, [Browser(server).open(page) for page in writers]),
        }
        for crowd in crowds.values():
            _round(*crowd)  # to warm up, and to give the validators a start
        crowds["vote"] = server, _answer, [Browser(server).open(page) for page in validators]
        _round(*crowds["vote"])
        rounds = [{name: _round(*crowd) for name, crowd in crowds.items()} for _ in range(ROUNDS)]
    with app.app_context():
        if not _count(Sentence) == _count(Vote) == answers + WORKERS * ANSWERS:
            raise Failed("not every answer was stored")

    def total(name: str, key: str) -> float:
        return sum(each[name][key] for each in rounds)

    return {"tasks": tasks} | {
        name: {
            "cpu_ms": 1000 * total(name, "cpu_seconds") / answers,
            "times_bare": total(name, "cpu_seconds") / total("bare", "cpu_seconds"),
            "answers_a_second": answers / total(name, "wall_seconds"),
            "peak_megabytes": max(each[name]["peak_megabytes"] for each in rounds),
        }
        for name in crowds
    }


def arrival(bench: Bench) -> Figures:
    """A crowd follows one paid link, which has places for four in five of them.

    Those who get in consent, practise and write a sentence.
    """
    installation, workers = Installation(bench.scratch), bench.scaled(50, 500)
    places = workers * 4 // 5
    installation.command("add", "dataset", inputs.films(bench), "--name", "dataset")
    installation.command("campaign", "create", *NAMED, "--dialogues", workers)
    link = installation.open_link(1, "--pay", 1, "--budget", places)

    def visit(browser: Browser) -> bool:
        if "is full" in browser.open(link, {"name": f"guest {next(_numbers)}"}, also=422).page:
            return False
        browser.submit(action="consent")
        while browser.hidden["step"].startswith("practice"):
            _answer(browser)
            browser.open(browser.path)
        _answer(browser)
        return True

    with installation.served() as server:
        Browser(server).open(link)
        crowd = [Browser(server) for _ in range(workers)]
        with timed(server.pid) as cost:
            admitted = sum(at_once(visit, crowd))
    with create_app(installation.home).app_context():
        leased = db.session.scalar(sa.select(sa.func.count(Lease.task_id.distinct())))
        counts = [admitted, _count(Sentence), _count(Lease), leased]
    if counts != [places] * 4:
        raise Failed(f"{places} places, but {counts} workers, sentences, leases and leased tasks")
    seconds = [page for browser in crowd for page in browser.seconds]
    sizes = {"workers": workers, "admitted": admitted, "pages": len(seconds)}
    return sizes | percentiles(seconds) | cost


def delexicalize(bench: Bench) -> Figures:
    turns = inputs.turns(bench) / "train.jsonl"
    return {"turns": turns.read_bytes().count(b"\n")} | command("collector", "delexicalize", turns)


def aggregate(bench: Bench) -> Figures:
    questions = bench.scaled(100, 800)
    folder = bench.real("votes/rte") or bench.kept(
        "votes", lambda out: generating.write_votes(out, questions)
    )
    return {"questions": questions} | command("collector", "aggregate", folder / "answer.csv")


def _collection(tasks: int) -> Campaign:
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
    writing = create_collection(settings)
    columns = Task.campaign_id, Task.content, Task.open_slots
    for done in range(DRAWN, tasks, DRAWN):
        copies = sa.select(*columns).filter_by(campaign_id=writing.id)
        copies = copies.limit(min(DRAWN, tasks - done))
        db.session.execute(sa.insert(Task).from_select(columns, copies))
    return writing


def _ready_workers(part: Campaign) -> list[str]:
    """The pages of workers who are past consent and practice."""
    pages = []
    for number in range(WORKERS):
        worker = find_worker("benchmark", f"{part.kind} {number}", rehearsal=False)
        submission = resume_or_start(part, worker)
        submission.consented_at, submission.practice_left = time.time(), 0
        pages.append(f"/work/{submission.token}")
    return pages


def _round(server: Server, answer: Callable[[Browser], None], crowd: list[Browser]) -> Figures:
    def work(browser: Browser) -> None:
        for _ in range(ANSWERS):
            answer(browser)

    with timed(server.pid) as cost:
        at_once(work, crowd)
    return cost


def _answer(browser: Browser) -> None:
    """A sentence or a vote, whichever the page asks for."""
    text = f"somewhere with {next(_numbers)} kinds of noodles"
    browser.submit(text=text, natural="yes", complete="yes")


def _claim_and_submit(browser: Browser) -> None:
    task = browser.open("/claim").page
    browser.open("/submit", {"task": task, "text": "somewhere with good noodles"})


def _count(model: Any) -> int:
    return db.session.scalars(sa.select(sa.func.count()).select_from(model)).one()
