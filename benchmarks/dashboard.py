"""The dashboard's lists, the exports and backups, in a collection of many sentences.

A scripted rehearsal writes some sentences through the real pages. They are copied, with their
votes, among 2,000 paid workers.
"""

import statistics
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from benchmarks import inputs
from benchmarks.bench import Bench, Figures
from benchmarks.measuring import command, timed
from benchmarks.web import Browser, Installation
from collector import library
from collector.app import create_app
from collector.core.database import Record, db
from collector.jobs.rehearsing import rehearse
from collector.models.accounts import AuditEntry
from collector.models.campaigns import Campaign
from collector.models.jobs import Job
from collector.models.payments import Payment
from collector.models.sentences import Sentence, Vote
from collector.models.tasks import Lease, Task
from collector.models.workers import Submission, Worker
from collector.payments import launching
from collector.payments.plan import Plan
from collector.work.paraphrase.creating import create_collection
from collector.work.paraphrase.settings import CollectionSettings
from trainer.common.progress import quietly

WORKERS, FIRST_ID, REPEATS = 2000, 100_000, 5
PAGES = [
    *("/", "/campaigns", "/campaigns/1", "/campaigns/1/payments", "/campaigns/1/workers"),
    *(f"/campaigns/1/workers/{FIRST_ID}", "/sentences/1", "/audit", "/audit?find=nobody"),
    *(
        f"/campaigns/1/sentences?{search}"
        for search in (
            *("", "page=300", "view=templates", "view=doubtful", "view=flagged", "words=please"),
            *("words=zebra", "act=exclude", "view=templates&act=inform", "words=zebra+<ANY>"),
            "words=<GENRE>",
        )
    ),
]


def rehearsed(dataset: Path) -> Campaign:
    stored = library.add_dataset(dataset, "dataset")
    campaign = create_collection(
        CollectionSettings(
            name="Benchmark", dataset=stored.name, contact="nobody", rehearsal=True, dialogues=16
        )
    )
    for part in campaign.parts:
        launching.confirm(part, launching.estimate(part, Plan()), "benchmark")
    rehearse(Job(campaign=campaign), quietly)
    return campaign


def copy_rows(model: type[Record], changes: list[dict[str, Any]], *where: Any) -> None:
    """A new row for each of `changes`, from the model's rows in turn."""
    originals = db.session.execute(sa.select(model.__table__).where(*where)).mappings().all()
    rows = [{**originals[n % len(originals)], **change} for n, change in enumerate(changes)]
    db.session.connection().execute(sa.insert(model), rows)


def multiply(campaign: Campaign, sentences: int) -> None:
    people, numbers = range(FIRST_ID, FIRST_ID + WORKERS), range(FIRST_ID, FIRST_ID + sentences)

    def by(number: int) -> dict[str, int]:
        return dict.fromkeys(["worker_id", "submission_id"], people[number % WORKERS])

    copy_rows(Worker, [{"id": n, "external_id": str(n), "pseudonym": f"w-{n}"} for n in people])
    copy_rows(Submission, [{"id": n, "worker_id": n, "token": str(n)} for n in people])
    paid = {"state": "paid", "pay_cents": 300, "paid_cents": 300}
    copy_rows(Payment, [{"id": n, **by(n), **paid} for n in people])
    copy_rows(Task, [{"id": n} for n in numbers], Task.author_id.is_not(None))
    copy_rows(Sentence, [{"id": n, "ballot_id": n, "step": n, **by(n)} for n in numbers])
    votes = [(2 * n + second, n, by(n + 1 + second)) for n in numbers for second in (0, 1)]
    copy_rows(Vote, [{"id": own, "sentence_id": n, **voter} for own, n, voter in votes])
    copy_rows(Lease, [{"id": own, "task_id": n, **voter} for own, n, voter in votes])
    copy_rows(AuditEntry, [{"id": n} for n in numbers[::10]])
    for part in campaign.parts:  # so that its pages work out the money too
        assert part.launch
        part.launch.stored_terms = part.launch.stored_terms | {"pay_cents": 300}


def pages(bench: Bench) -> Figures:
    """Over HTTP. Each page's figure is the median of five requests, in milliseconds."""
    installation = _filled(bench)
    password = installation.new_password()
    with installation.served() as server:
        browser, times = Browser(server).log_in(password), {}
        with timed(server.pid) as cost:
            for path in PAGES:
                seconds = [browser.open(path).seconds[-1] for _ in range(REPEATS)]
                times[path] = 1000 * statistics.median(seconds)
    return {"sentences": _sentences(bench), "ms": times} | cost


def export(bench: Bench) -> Figures:
    options = "--rehearsal", "--home", _filled(bench).home
    return {"sentences": _sentences(bench)} | {
        name: command(
            "collector", "export", Path(name).stem, *options, "--out", bench.scratch / name
        )
        for name in ("templates.json", "votes.csv")
    }


def backup(bench: Bench) -> Figures:
    saved, restored = bench.scratch / "backup", bench.scratch / "home"
    return {
        "sentences": _sentences(bench),
        "backup": command("collector", "backup", "--out", saved, "--home", _filled(bench).home),
        "restore": command("collector", "restore", saved, "--home", restored),
    }


def _sentences(bench: Bench) -> int:
    return bench.scaled(2000, 20_000)


def _filled(bench: Bench) -> Installation:
    dataset = inputs.films(bench)

    def fill(home: Path) -> None:
        with create_app(home).app_context():
            multiply(rehearsed(dataset), _sentences(bench))
            db.session.commit()
            db.session.close()
            db.engine.dispose()  # the folder is about to move

    return Installation(bench.kept("collection", fill))
