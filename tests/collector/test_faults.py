"""A real server under load is killed, or backed up; and a database is damaged."""

import os
import signal
import stat
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import pytest
from click.testing import CliRunner

from collector import library
from collector.__main__ import main
from collector.app import create_app
from collector.core.database import db
from collector.models.sentences import Sentence, Vote
from collector.models.tasks import Lease
from tests.collector.databases import DATABASES, fresh_database, on_sqlite
from tests.collector.invariants import all_rows, check_work
from tests.collector.people import Visitor, rows
from tests.collector.tasks.test_leasing import ready_but_unserved
from tests.collector.test_serving import running

PLENTY = {"dialogues": 300, "dialogues_per_bundle": 300, "votes_per_bundle": 5000, "aim": "uniform"}


def command(*words, database=None):
    return CliRunner(env={"DATABASE_URL": database}).invoke(main, list(map(str, words)))


class Remote(Visitor):
    """The same worker, over HTTP. Notes each answer that the server has acknowledged."""

    def __init__(self, visitor, client, acknowledged):
        self.url, self.worker_id = visitor.url, visitor.worker_id
        self.client, self.acknowledged = client, acknowledged

    @property
    def html(self):
        return self.response.text

    def work(self, stop):
        with suppress(httpx.TransportError):
            self.reload()
            while not stop.is_set() and "finished" not in self.response.url.path:
                if not self.has_task:
                    time.sleep(0.05)
                    self.reload()
                    continue
                step, votes = self.field("step"), 'name="natural"' in self.html
                answer = self.vote(complete=self.worker_id % 3 > 0) if votes else self.write()
                assert answer.response.status_code == 200
                self.acknowledged.append((self.worker_id, votes, *map(int, step.split("."))))


@contextmanager
def under_load(app, campaign):
    """A server on which 12 people work. Yields its process, and their acknowledged answers."""
    people = [
        *ready_but_unserved(app, campaign, 6),
        *ready_but_unserved(app, campaign.validation, 6),
    ]
    acknowledged, stop = [], threading.Event()
    with (
        running("serve", "--home", app.config["HOME"].folder) as (process, address),
        httpx.Client(base_url=address, trust_env=False, timeout=120) as client,
        ThreadPoolExecutor(len(people)) as pool,
    ):
        working = [pool.submit(Remote(each, client, acknowledged).work, stop) for each in people]
        try:
            while sum(votes for _, votes, *_ in acknowledged) < 20:
                assert not all(each.done() for each in working[6:])
                time.sleep(0.002)
            yield process, acknowledged, people
        finally:
            stop.set()
            for each in working:
                each.result()


def check_stored(app, acknowledged):
    task_of = {lease.id: lease.task_id for lease in rows(app, Lease)}
    sentences = {sentence.id: sentence for sentence in rows(app, Sentence)}
    stored = {(each.worker_id, False, each.task_id, each.step) for each in sentences.values()}
    stored |= {(v.worker_id, True, sentences[v.sentence_id].ballot_id, 0) for v in rows(app, Vote)}
    assert {(who, votes, task_of[lease], n) for who, votes, lease, n in acknowledged} <= stored
    check_work(app)


def test_a_kill_under_load_loses_no_acknowledged_answer_and_breaks_no_quota(app, collect):
    campaign = collect(**PLENTY)
    with app.app_context():
        engine = db.engine
    with under_load(app, campaign) as (process, acknowledged, people):
        engine.dispose()  # or this process would keep SQLite's log open, and skip its recovery
        os.killpg(process.pid, signal.SIGKILL)
    check_stored(app, acknowledged)
    writers, validators = people[:6], people[6:]
    assert all(each.reload().write().response.status_code == 200 for each in writers)
    assert all(each.reload().vote().response.status_code == 200 for each in validators[:2])
    check_work(app)


def test_a_backup_under_load_restores_into_either_database(
    app, collect, sample_run, database_url, tmp_path
):
    campaign = collect(**PLENTY)
    home, backup = app.config["HOME"], tmp_path / "backup"
    with app.app_context():
        library.add_run(sample_run.folder, "agent")
        db.session.commit()
    with under_load(app, campaign) as (_, acknowledged, people):
        before = list(acknowledged)
        result = command("backup", "--home", home.folder, "--out", backup, database=database_url)
        assert result.exit_code == 0, result.output
    assert stat.S_IMODE(backup.stat().st_mode) == 0o700

    for kind in DATABASES if database_url else ["sqlite"]:
        with fresh_database(kind) as url:
            assert (
                command("restore", backup, "--home", tmp_path / kind, database=url).exit_code == 0
            )
            restored = create_app(tmp_path / kind, url)
            check_stored(restored, before)
            assert files_of(tmp_path / kind) == files_of(home.folder)
            people[0].client = restored.test_client()
            assert people[0].reload().write().response.status_code == 200  # with new ids
            with restored.app_context():
                db.engine.dispose()


def files_of(home):
    found = [home / "signing.key", *home.glob("[dr]*/**/*.*")]
    assert len(found) > 15
    return {path.relative_to(home): path.read_bytes() for path in found}


@on_sqlite
def test_a_restore_overwrites_nothing_and_takes_no_damaged_backup(app, collect, arrive, tmp_path):
    arrive(collect(), "ann").write()
    home, backup, before = app.config["HOME"].folder, tmp_path / "backup", all_rows(app)
    for _ in range(2):
        assert command("backup", "--home", home, "--out", backup).exit_code == 0
    assert "this database is in use" in command("restore", backup, "--home", home).output
    assert "would lose" in command("backup", "--home", home, "--out", home).output
    assert all_rows(app) == before

    (items,) = home.glob("datasets/*/items.parquet")
    items.write_text("damaged")
    assert f"{items}: damaged" in command("backup", "--home", home, "--out", backup).output
    assert command("restore", backup, "--home", tmp_path / "new").exit_code == 0

    (backup / "facetalk.sqlite").write_bytes((backup / "facetalk.sqlite").read_bytes()[:-4096])
    assert "sqlite: damaged" in command("restore", backup, "--home", tmp_path / "newer").output


@on_sqlite
def test_adding_a_dataset_again_repairs_its_copy(app, researcher, sample_dataset):
    home = app.config["HOME"].folder
    command("add", "dataset", sample_dataset.folder, "--home", home)
    next(home.glob("datasets/*/values.parquet")).unlink()
    assert (
        "values.parquet: missing, so this dataset is damaged" in researcher.get("/datasets/1").text
    )
    command("add", "dataset", sample_dataset.folder, "--home", home)
    assert "Items300" in researcher.get("/datasets/1").text


@on_sqlite
@pytest.mark.parametrize("damage", ["emptied", "cut short", "a page lost"])
def test_a_damaged_database_is_refused_and_left_as_it_is(app, collect, arrive, tmp_path, damage):
    ann, path = arrive(collect(), "ann"), app.config["HOME"].folder / "facetalk.sqlite"
    with app.app_context():
        with db.engine.connect() as connection:
            root = "SELECT rootpage FROM sqlite_master WHERE name = 'campaign'"
            start = 4096 * (connection.exec_driver_sql(root).scalar() - 1)
        db.engine.dispose()
    whole = path.read_bytes()
    holed = whole[:start] + bytes(4096) + whole[start + 4096 :]
    left = {"emptied": b"", "cut short": whole[: len(whole) // 2], "a page lost": holed}[damage]
    path.write_bytes(left)
    for words in (["campaign", "list"], ["backup", "--out", tmp_path / "backup"]):
        (line,) = command(*words, "--home", path.parent).output.splitlines()
        assert str(path) in line and line.endswith("restore it from a backup")
    assert path.read_bytes() == left and not (tmp_path / "backup").exists()
    if damage == "a page lost":
        assert ann.reload().response.status_code == 503 and "database is damaged" in ann.text


def test_a_database_in_an_open_folder_is_private(tmp_path):
    tmp_path.chmod(0o755)
    create_app(tmp_path)
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("*.*")} == {0o600}
