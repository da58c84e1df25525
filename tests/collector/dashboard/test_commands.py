import json

import pytest
from click.testing import CliRunner

from collector.__main__ import main
from collector.models.payments import Launch
from collector.models.workers import Worker
from tests.collector.people import rows


@pytest.fixture
def run(app, collect):
    collect()
    runner = CliRunner(env={"FACETALK_HOME": str(app.config["HOME"].folder)})
    return lambda line: runner.invoke(main, line.split())


def test_launching_validation_with_the_writing(app, run):
    terms = "--pay 2 --budget 20 --validation-pay 1 --validation-budget 5"
    shown = json.loads(run(f"campaign launch 1 {terms} --yes --json").stdout)
    assert shown["validation"]["budget"].startswith("$5.00")
    assert [launch.budget_cents for launch in rows(app, Launch)] == [2000, 500]


def test_blocking_and_reinstating(app, run, collect, arrive):
    arrive(collect(), "ann")
    run("block ann --reason spam")
    assert rows(app, Worker)[0].stopped == "spam"
    run("reinstate ann")
    assert rows(app, Worker)[0].stopped is None


def test_queueing_and_cancelling_training(run, jobs_held):
    assert "no dataset 'lunches'" in run("job train --name A --dataset lunches").output
    for name in "AB":
        assert run(f"job train --name {name} --dataset dataset --no-wait").exit_code == 0
    run("job cancel 2")
    jobs = json.loads(run("job list --json").stdout)
    assert [(job["name"], job["state"]) for job in jobs] == [("B", "cancelled"), ("A", "running")]
    assert "no job 3" in run("job cancel 3").output
