"""Server CPU to draw each of the dashboard's lists, in a collection of many sentences.

    python benchmarks/dashboard.py [--sentences 200000] [--dataset FOLDER]

A scripted rehearsal writes some sentences through the real pages. They are copied, with their
votes, among 2,000 paid workers. Each figure is the median of five requests, on SQLite.
"""

import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import click
import sqlalchemy as sa

from collector import accounts, library
from collector.app import create_app
from collector.campaigns import create_collection
from collector.dashboard.login import entrance_path
from collector.database import Record, db
from collector.models.accounts import Account, AuditEntry
from collector.models.campaigns import Campaign
from collector.models.jobs import Job
from collector.models.payments import Payment
from collector.models.sentences import Sentence, Vote
from collector.models.tasks import Lease, Task
from collector.models.workers import Submission, Worker
from collector.payments import launching
from collector.payments.plan import Plan
from collector.rehearsal.conducting import rehearse
from collector.settings import CollectionSettings
from trainer.commands.common import PATH, json_option, report
from trainer.progress import quietly

WORKERS, FIRST_ID, REPEATS = 2000, 100_000, 5
PAGES = [
    *("/", "/campaigns", "/campaigns/1", "/campaigns/1/payments", "/campaigns/1/workers"),
    *(f"/campaigns/1/workers/{FIRST_ID}", "/sentences/1", "/audit", "/audit?find=nobody"),
    *(
        f"/campaigns/1/sentences?{search}"
        for search in (
            *("", "page=3000", "view=templates", "view=doubtful", "view=flagged", "words=please"),
            *("words=zebra", "act=exclude", "view=templates&act=inform", "words=zebra+<ANY>"),
            "words=<{facet}>",
        )
    ),
]


def rehearsed(dataset: Path | None) -> Campaign:
    stored = library.add_dataset(dataset, "dataset") if dataset else library.add_sample_dataset()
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


@click.command()
@click.option("--sentences", default=200_000, help="In the collection.")
@click.option("--dataset", type=PATH, help="[default: the sample restaurants]")
@json_option
def main(sentences: int, dataset: Path | None, as_json: bool) -> None:
    with tempfile.TemporaryDirectory() as home:
        app = create_app(home)
        with app.app_context():
            campaign = rehearsed(dataset)
            multiply(campaign, sentences)
            accounts.create_first_account()
            db.session.commit()
            entrance = entrance_path(db.session.scalars(sa.select(Account)).one())
            facet = next(iter(campaign.dataset.outline))
        client = app.test_client()
        client.get(entrance)

        def milliseconds(path: str) -> float:
            started = time.process_time()
            if (status := client.get(path.format(facet=facet)).status_code) != 200:
                raise click.ClickException(f"{path} ended in status {status}.")
            return 1000 * (time.process_time() - started)

        times = {path: statistics.median(map(milliseconds, [path] * REPEATS)) for path in PAGES}
    report({"sentences": sentences, "ms": times}, as_json)


if __name__ == "__main__":
    main()
