"""Ways to run a job in a test."""

import time

import pytest

from collector.job import Attempt
from collector.jobs import queue
from collector.models.jobs import Job
from tests.collector.people import rows


def wait_for(app, condition, job_id=1):
    deadline = time.monotonic() + 300
    while not condition(job := rows(app, Job, id=job_id)[0]):
        assert time.monotonic() < deadline and job.active, job.message
        time.sleep(0.1)
    return job


@pytest.fixture
def jobs_inline(app, monkeypatch):
    """Jobs run to their end in this process, which has its imports done."""
    monkeypatch.setattr(Attempt, "beat", lambda attempt: None)
    monkeypatch.setattr(queue, "spawn", lambda job_id, attempt: Attempt(app, job_id, attempt).run())


@pytest.fixture
def jobs_held(monkeypatch):
    """Jobs count as started, but get no process."""
    monkeypatch.setattr(queue, "spawn", lambda job_id, attempt: None)
