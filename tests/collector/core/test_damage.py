"""One damaged row spoils nothing else: in exports, pages, backups and restores."""

import json
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from collector.app import create_app
from collector.core import wal
from collector.core.damage.finding import all_damage
from collector.core.database import db
from collector.models.tasks import Task
from collector.tasks.set_aside import put_back_repaired
from tests.collector.databases import DATABASES, fresh_database
from tests.collector.invariants import check_work
from tests.collector.people import Researcher, rows
from tests.collector.test_faults import command, on_sqlite
from tests.collector.test_lasting import RELEASED, readings, stored  # noqa: F401

on_released = pytest.mark.parametrize("stored", [RELEASED], indirect=True, ids=["released"])
NOT_UTF8 = "CAST(x'41ff' AS TEXT)"


def damage(home, *changes):
    """As a tool that checks no foreign keys would."""
    with closing(sqlite3.connect(home / "facetalk.sqlite")) as connection, connection:
        for table, row, change in changes:
            assert connection.execute(f"UPDATE {table} SET {change} WHERE id = {row}").rowcount


def change(app, statement):
    with app.app_context():
        db.session.execute(sa.text(statement))
        db.session.commit()


@on_released
def test_exports_and_lists_give_the_other_rows_and_name_the_bad_ones(stored, readings):  # noqa: F811
    home, out = stored / "home", stored / "out.jsonl"
    researcher = Researcher(create_app(home)).log_in("admin", readings["password"])

    def export(*words):
        result = command(*words, "--home", home, "--out", out)
        return result, [json.loads(line) for line in out.read_bytes().splitlines()]

    _, before = export("export", "sentences")
    damage(
        home,
        ("sentence", 2, """schema = '{"inform": {"ci'"""),
        ("sentence", 3, f"text = {NOT_UTF8}"),
        ("sentence", 4, "status = 'lost'"),
        ("sentence", 8, "flags = '[1]'"),
        ("sentence", 9, "seconds = 'long'"),
        ("sentence", 10, "worker_id = 999"),
        ("vote", 1, "complete = 'maybe'"),
        ("payment", 2, "state = 'lost'"),
        ("ledger_entry", 1, "paid_cents = 'none'"),
        ("dialogue", 1, "stage = 'lost'"),
        ("campaign", 2, "briefing = '{'"),  # which none of these needs
    )
    bad = {2, 3, 4, 8, 9, 10}
    result, after = export("export", "sentences")
    assert [row["text"] for row in after] == [r["text"] for r in before if r["sentence"] not in bad]
    assert result.exit_code == 1 and all(f"sentence {n} (its " in result.stderr for n in bad)
    for words, named, left in [
        (["export", "templates"], "sentence 4 (its status has an unknown value)", 3),
        (["export", "turns"], "sentence 2 (its schema is not valid JSON)", 3),
        (["export", "votes"], "vote 1 (its complete", 11),
        (["export", "payments"], "payment 2 (its state", 4),
        (["export", "ledger"], "ledger_entry 1 (its paid_cents is not a whole number)", 9),
        (["study", "export", 3, "dialogues"], "dialogue 1 (its stage", 1),
    ]:
        result, found = export(*words)
        assert (result.exit_code, len(found)) == (1, left) and named in result.stderr, words

    listing = researcher.get("/campaigns/1/sentences").text
    assert "sentence 3 (its text is not UTF-8 text)" in listing and "Mexican" in listing
    assert (
        "payment 2 (" in researcher.get("/campaigns/1/payments").text and "dot" in researcher.text
    )
    assert researcher.get("/sentences/3").response.status_code == 503
    assert "sentence 3 (" in researcher.text
    download = researcher.get("/campaigns/1/export/sentences.jsonl").response
    assert len(download.data.splitlines()) == len(after)
    assert "incomplete" in download.headers["Content-Disposition"]
    assert "sentences.jsonl lacks" in researcher.get("/").text


@on_released
@pytest.mark.parametrize("kind", DATABASES)
def test_backups_and_restores_keep_damaged_rows_for_repair(stored, kind):  # noqa: F811
    damage(
        stored / "home",
        ("sentence", 2, """schema = '{"inform": {"ci'"""),
        ("sentence", 3, f"text = {NOT_UTF8}"),
        ("sentence", 4, "status = 'lost'"),
        ("campaign", 1, "lease_minutes = 'ten'"),
        ("vote", 1, "complete = 'maybe'"),  # PostgreSQL has no room for this one
    )
    kept = [("campaign", 1), ("sentence", 2), ("sentence", 3), ("sentence", 4)]

    def run(*words, database=None):
        result = command(*words, database=database)
        assert result.exit_code == 1 and all(f"{t} {n} (" in result.stderr for t, n in kept)
        return result.stderr

    assert "vote 1 (" in run("backup", "--home", stored / "home", "--out", stored / "first")
    with fresh_database(kind) as url:
        said = run("restore", stored / "first", "--home", stored / "moved", database=url)
        assert "vote 1 (" in said and ("only the backup has them" in said) == bool(url)
        run("backup", "--home", stored / "moved", "--out", stored / "second", database=url)
    run("restore", stored / "second", "--home", stored / "back")
    with create_app(stored / "back").app_context():
        assert [found[:2] for found in all_damage()] == kept + [("vote", 1)] * (not url)
        counts = "SELECT (SELECT count(*) FROM sentence), (SELECT count(*) FROM vote)"
        assert db.session.execute(sa.text(counts)).one() == (27, 14 - bool(url))
        assert "inform" in db.session.scalar(sa.text("SELECT schema FROM sentence WHERE id = 2"))


@on_released
def test_damage_does_not_stop_an_upgrade(stored):  # noqa: F811
    held = "(SELECT min({}) FROM lease WHERE state = 'held')"
    damage(
        stored / "home",
        ("lease", held.format("id"), "draft = '{'"),
        ("task", held.format("task_id"), "content = '{'"),
        ("launch", 1, "stored_terms = '{'"),
        ("submission", 1, "campaign_id = 99"),
    )
    with create_app(stored / "home").app_context():
        assert {found.table for found in all_damage()} == {"task", "launch", "submission"}


@on_released
def test_postgresql_takes_no_restore_that_would_lose_a_campaign(stored):  # noqa: F811
    damage(stored / "home", ("dataset", 1, "synthetic = 'x'"))
    command("backup", "--home", stored / "home", "--out", stored / "backup")
    with fresh_database("postgresql") as url:
        for _ in range(2):  # the database is still empty
            result = command("restore", stored / "backup", "--home", stored / "new", database=url)
            assert "Nothing was restored" in result.stderr and "dataset 1 (" in result.stderr


def test_workers_pass_over_damaged_tasks_until_those_are_repaired(app, collect, arrive, researcher):
    campaign = collect(dialogues=2, gold_per_bundle=1)
    content = json.dumps(rows(app, Task)[0].content).replace("'", "''").replace(":", r"\:")
    change(app, "UPDATE task SET content = '{}' WHERE id = 1")
    ann = arrive(campaign, "ann").write().write()
    assert ann.response.status_code == 200
    assert "task 1 (its content is JSON of the wrong shape)" in researcher.get("/audit").text

    broken = "'[]'" if app.config["SQLALCHEMY_DATABASE_URI"].host else "'{\"cut'"
    change(app, f"UPDATE task SET content = {broken} WHERE gold IS NOT NULL")
    change(app, "UPDATE sentence SET status = 'lost' WHERE id = 1")
    bob = arrive(campaign.validation, "bob")
    first = bob.sentence
    assert bob.vote().response.status_code == 200 and bob.sentence != first

    change(app, f"UPDATE task SET content = '{content}' WHERE id = 1")
    change(app, "UPDATE sentence SET status = 'pending' WHERE id = 1")
    with app.app_context():
        put_back_repaired()
        db.session.commit()
    assert arrive(campaign, "cat").has_task
    assert arrive(campaign.validation, "dan").sentence == first
    check_work(app)


@on_sqlite
def test_the_log_is_checkpointed_only_while_no_commit_can_reset_it(app, monkeypatch):
    path, connect, writable = app.config["HOME"].folder / "facetalk.sqlite", sqlite3.connect, []

    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            with closing(connect(path, timeout=0)) as other:
                try:
                    writable.append(bool(other.execute("BEGIN IMMEDIATE")))
                except sqlite3.OperationalError:
                    writable.append(False)

    def watched(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(try_to_write)
        return connection

    monkeypatch.setattr(sqlite3, "connect", watched)
    for _ in range(12):
        change(app, "INSERT INTO login_attempt (name, at) VALUES (hex(zeroblob(250000)), 0)")
    assert writable and not any(writable)
    assert path.with_name("facetalk.sqlite-wal").stat().st_size < 1.5 * wal.LOG_BYTES
    with app.app_context():
        assert db.session.scalar(sa.text("PRAGMA wal_autocheckpoint")) == 0
