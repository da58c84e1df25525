"""A job's own process: `python -m collector.job HOME JOB ATTEMPT`."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from flask import Flask
from sqlalchemy.exc import DBAPIError

from collector.app import create_app
from collector.core.database import Json, db
from collector.jobs import queue, training
from collector.jobs.rehearsing import rehearse
from collector.models.jobs import Job, JobKind, JobState
from trainer.common.progress import Progress
from trainer.errors import InputError

HEARTBEAT_SECONDS = 1

# Each returns the job's columns that say what came of it.
WORK: dict[JobKind, Callable[[Job, Progress], Json]] = {
    JobKind.TRAINING: training.train_run,
    JobKind.EVALUATION: training.measure_run,
    JobKind.REHEARSAL: rehearse,
}


@dataclass
class Attempt:
    app: Flask
    job_id: int
    number: int
    stages: Json = field(default_factory=dict)  # replaced whole, since the heartbeat reads it

    def run(self) -> None:
        threading.Thread(target=self.beat, daemon=True).start()
        with self.app.app_context():
            job = db.session.get_one(Job, self.job_id)
            try:
                outcome = WORK[job.kind](job, self._note) | {"state": JobState.DONE}
                db.session.commit()
                shutil.rmtree(queue.scratch_of(job), ignore_errors=True)
            except InputError as error:
                outcome = {"state": JobState.FAILED, "message": str(error)}
            except Exception as error:
                self.app.logger.exception("Job %d failed", self.job_id)
                message = f"An unexpected {type(error).__name__}; the server's log has the cause."
                outcome = {"state": JobState.FAILED, "message": message}
        self._report(**outcome)

    def _note(self, stage: str, done: float, score: float | None) -> None:
        curve = self.stages.get(stage, {}).get("curve", [])
        curve = curve if score is None else [*curve, float(score)]
        self.stages = self.stages | {stage: {"done": done, "curve": curve}}

    def beat(self) -> None:
        while True:
            try:
                cancelled = self._report()
                if cancelled:
                    self._report(state=JobState.CANCELLED)
                if cancelled is not False:
                    os._exit(0)  # whatever it was writing is atomic
            except DBAPIError:
                self.app.logger.exception("Job %d missed a heartbeat", self.job_id)
            time.sleep(HEARTBEAT_SECONDS)

    def _report(self, **changes: Any) -> bool | None:
        with self.app.app_context():
            return queue.report(self.job_id, self.number, stages=self.stages, **changes)


if __name__ == "__main__":
    home, job_id, attempt = sys.argv[1:]
    Attempt(create_app(home, os.environ["DATABASE_URL"]), int(job_id), int(attempt)).run()
