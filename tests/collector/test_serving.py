"""The commands, as processes."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import pytest
from click.testing import CliRunner

from collector import library
from collector.__main__ import main
from collector.core.database import db
from collector.models.sentences import Sentence
from collector.work.campaigns import collections
from tests.collector.people import Visitor, rows


@contextmanager
def running(*arguments):
    """A serving command's process, and the address that it prints."""
    command = [sys.executable, "-m", "collector", *map(str, arguments), "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def field(response, name):
    return re.search(rf'name="{name}" value="([^"]*)"', response.text)[1]


def test_the_first_start_prints_a_password_that_works(tmp_path, database_url):
    with running("serve", "--home", tmp_path / "new") as (process, address):
        assert address.startswith("http://127.0.0.1:")
        password = process.stderr.readline().split()[-1]
        with httpx.Client(base_url=address, follow_redirects=True, trust_env=False) as client:
            token = field(client.get("/"), "csrf_token")
            form = {"name": "admin", "password": password, "csrf_token": token}
            assert "First, add a dataset" in client.post("/login", data=form).text


def test_collecting_loads_no_torch(sample_dataset, tmp_path):
    script = """if True:
        import sys, collector.web.server
        from collector import chores
        from collector.__main__ import main
        from collector.app import create_app
        from collector.work.campaigns import find_campaign
        from collector.models.jobs import Job
        from collector.jobs.rehearsing import rehearse
        from trainer.common.progress import quietly

        def run(line):
            main(line.split(), standalone_mode=False)

        run(f"add dataset {sys.argv[1]} --name food")
        run("campaign create --name Food --contact me --dataset food --dialogues 2 --rehearsal")
        run("campaign launch 1 --with-validation --yes")
        with create_app().app_context():
            rehearse(Job(campaign=find_campaign(1)), quietly)  # writes and votes through the pages
            for chore in chores.CHORES:
                chore.once()
        run("export templates --rehearsal --out templates.json")
        assert "torch" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script, sample_dataset.folder], cwd=tmp_path, check=True)
    assert json.loads((tmp_path / "templates.json").read_text())["templates"]


def test_a_campaign_by_command(sample_dataset, tmp_path, database_url):
    def run(line, *more):
        return CliRunner().invoke(main, [*line.split(), *more, "--home", str(tmp_path / "home")])

    assert "no such folder" in run("campaign list").output
    assert run("add dataset --name dinners", str(sample_dataset.folder)).exit_code == 0
    create = "campaign create --name Dinner --contact me --json --dataset"
    assert "no dataset 'lunches' (known: dinners)" in run(f"{create} lunches").output
    assert "dialogues: must be at least 1" in run(f"{create} dinners --dialogues 0").output
    created = run(f"{create} dinners --dialogues 3 --rehearsal --rule weighted")
    assert json.loads(created.stdout) == {"paraphrase": 1, "validation": 2}
    assert json.loads(run("campaign list --json").stdout)[0]["dialogues"] == 3
    assert "add --rehearsal" in run("export votes --out", str(tmp_path / "votes.csv")).output
    assert ".csv or .jsonl" in run("export votes --rehearsal --out", str(tmp_path / "v.xls")).output
    assert [path.name for path in tmp_path.iterdir()] == ["home"]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)  # the demo uses no other
def test_in_the_demo_one_person_sees_a_sentence_become_a_template(app, sample_run, tmp_path):
    with app.app_context():
        library.add_run(sample_run.folder, "agent")  # as a first start leaves it
        db.session.commit()
    with (
        running("demo", "--home", tmp_path / "home") as (_, entrance),
        httpx.Client(follow_redirects=True, trust_env=False) as client,
    ):
        home = client.get(entrance)
        assert "Try the whole loop" in home.text
        with app.app_context():
            (campaign,) = collections()
            validation = campaign.validation
        me = Visitor(app, campaign, "me").get_ready().write_dialogue()
        deadline = time.monotonic() + 30
        while not rows(app, Sentence, worker_id=me.worker_id, status="template"):
            assert time.monotonic() < deadline
            time.sleep(0.2)
        assert "scripted writer" in client.get(home.url.join("/campaigns/1/sentences")).text
        assert Visitor(app, validation, "me").get_ready().has_task
