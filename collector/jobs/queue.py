"""Queues jobs and starts their processes. One job of each kind runs at a time."""

import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from flask import Flask, current_app

from collector.accounts import audit
from collector.core.database import db, lock
from collector.core.errors import Refused
from collector.core.home import current_home
from collector.models.jobs import ACTIVE, Job, JobKind, JobState

SILENT_SECONDS = 120  # without a heartbeat, after which a job counts as lost


def submit(job: Job) -> Job:
    """Queue the job, commit, and start it if it is next."""
    db.session.add(job)
    db.session.commit()
    dispatch()
    return job


def cancel(job: Job, actor: str) -> None:
    """A running job ends at its next heartbeat. One that is ending, or has ended, is left alone."""
    lock(job)
    if job.under_way:
        job.cancel = True
        if job.state is JobState.QUEUED:
            job.state = JobState.CANCELLED
        audit(actor, f"Cancelled the {job.kind} of {job.name}")


def resume(job: Job, actor: str) -> None:
    """Run a failed or cancelled job again. Training keeps the parts that it had finished."""
    lock(job)
    if job.state in (JobState.FAILED, JobState.CANCELLED):
        job.state, job.cancel, job.message = JobState.QUEUED, False, None
        audit(actor, f"Resumed the {job.kind} of {job.name}")
    submit(job)


def discard(job: Job) -> None:
    lock(job)
    if job.state not in (JobState.FAILED, JobState.CANCELLED):
        raise Refused(f"This job is {job.state}. Only a failed or cancelled one can be discarded.")
    shutil.rmtree(scratch_of(job), ignore_errors=True)
    db.session.delete(job)


def unfinished(*kinds: JobKind) -> list[Job]:
    """Those that wait, run, or stopped short."""
    jobs = sa.select(Job).where(Job.kind.in_(kinds), Job.state != JobState.DONE)
    return list(db.session.scalars(jobs.order_by(Job.id.desc())))


def scratch_of(job: Job) -> Path:
    return current_home().folder / "jobs" / str(job.id)


def dispatch() -> None:
    """Give up on silent jobs, and start the oldest of each kind. Commits."""
    active = sa.select(Job).where(Job.state.in_(ACTIVE)).order_by(Job.id)
    jobs = db.session.scalars(active.execution_options(populate_existing=True)).all()
    busy = set()
    for job in sorted(jobs, key=lambda job: job.state is JobState.QUEUED):
        silent = (job.heartbeat_at or 0) < time.time() - SILENT_SECONDS
        if job.state is JobState.RUNNING and silent:
            lost = "Its process stopped answering. The machine may have been restarted."
            report(job.id, job.attempt, state=JobState.FAILED, message=lost)
        elif job.kind not in busy:
            busy.add(job.kind)
            if job.state is JobState.QUEUED:
                _start(job)


def report(job_id: int, attempt: int, **changes: Any) -> bool | None:
    """Change a running job, and commit. Returns its cancel flag, or None if the attempt is over."""
    running = sa.update(Job).filter_by(id=job_id, attempt=attempt, state=JobState.RUNNING)
    running = running.values(heartbeat_at=time.time(), **changes)
    cancelled = db.session.connection().scalar(running.returning(Job.cancel))
    db.session.commit()
    return cancelled


def _start(job: Job) -> None:
    now = time.time()
    claim = sa.update(Job).filter_by(id=job.id, state=JobState.QUEUED)
    claim = claim.values(
        state=JobState.RUNNING, attempt=Job.attempt + 1, started_at=now, heartbeat_at=now
    )
    attempt = db.session.connection().scalar(claim.returning(Job.attempt))
    db.session.commit()
    if attempt is not None:  # otherwise another process has just started it
        spawn(job.id, attempt)


def spawn(job_id: int, attempt: int) -> None:
    spare_cores = max(1, (os.cpu_count() or 1) - 1)  # workers' pages come first
    environment = {"OMP_NUM_THREADS": str(spare_cores), **os.environ}
    environment["DATABASE_URL"] = db.engine.url.render_as_string(hide_password=False)
    arguments = map(str, (current_home().folder, job_id, attempt))
    process = subprocess.Popen(
        [sys.executable, "-m", "collector.job", *arguments],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )
    app = current_app._get_current_object()  # type: ignore[attr-defined]
    threading.Thread(target=_await, args=(app, process, job_id, attempt), daemon=True).start()


def _await(app: Flask, process: "subprocess.Popen[bytes]", job_id: int, attempt: int) -> None:
    """A killed process cannot say so itself."""
    if status := process.wait():
        cause = "was killed, perhaps for want of memory" if status < 0 else "could not start"
        with app.app_context():
            report(job_id, attempt, state=JobState.FAILED, message=f"Its process {cause}.")
