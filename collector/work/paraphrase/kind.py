"""Writing a dialogue, one user turn at a time.

Each turn is written once. Whoever takes over a returned dialogue goes on where it stopped, so no
sentence is wasted or bought twice.
"""

import time
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, Field

from collector.core.database import Json, db
from collector.core.errors import Refused
from collector.core.text import tidy, wording
from collector.models.sentences import Sentence
from collector.models.tasks import Lease, Task
from collector.models.workers import Submission
from collector.sentences.ballots import ballot_columns, sentence_columns
from collector.sentences.checks import check_sentence
from collector.sentences.flags import sentence_flags
from collector.sentences.prompts import Prompt
from trainer.errors import reading

_REPEAT = sa.select(Sentence.id).where(
    Sentence.worker_id == sa.bindparam("worker"),
    Sentence.wording == sa.bindparam("wording"),
    Sentence.campaign_id == sa.bindparam("campaign"),
)
_WRITTEN = sa.select(Sentence.step, Sentence.text).where(
    Sentence.task_id == sa.bindparam("task"), Sentence.worker_id == sa.bindparam("worker")
)
_ADD_BALLOT = sa.insert(Task).returning(Task.id)
_ADD_SENTENCE = sa.insert(Sentence)


class Writing(BaseModel):
    text: str = ""
    keystrokes: int | None = Field(None, ge=0, le=10**9)
    pasted: int | None = Field(None, ge=0, le=10**9)


def show(submission: Submission, task: Task) -> dict[str, Any]:
    own = {"task": task.id, "worker": submission.worker_id}
    written = db.session.connection().execute(_WRITTEN, own).all() if task.step else []
    turns = task.content["turns"]
    return {
        "earlier": turns[: task.step],
        "written": {row.step: row.text for row in written},
        "prompt": turns[task.step],
        "part_done": task.step / len(turns),
    }


def answer(submission: Submission, lease: Lease, task: Task, form: Json) -> bool:
    writing = read_writing(form)
    text = tidy(writing.text)
    prompt: Prompt = task.content["turns"][task.step]
    check_sentence(text, prompt)
    connection = db.session.connection()
    same = {"worker": submission.worker_id, "wording": wording(text), "campaign": task.campaign_id}
    if connection.scalar(_REPEAT, same):
        raise Refused("You wrote exactly that before. Could you say it another way?")
    written = submission.campaign, submission.worker_id, prompt, text
    seconds = time.time() - lease.shown_at
    sentence = sentence_columns(*written) | {
        "task_id": task.id,
        "step": task.step,
        "submission_id": submission.id,
        "ballot_id": connection.scalar(_ADD_BALLOT, ballot_columns(*written)),
        "seconds": seconds,
        "keystrokes": writing.keystrokes,
        "pasted": writing.pasted,
        "flags": sentence_flags(text, prompt, seconds, writing.keystrokes, writing.pasted),
    }
    connection.execute(_ADD_SENTENCE, sentence)
    task.step += 1
    submission.worked += 1 / len(task.content["turns"])
    return task.step == len(task.content["turns"])


def stored_text(lease: Lease, step: int) -> str | None:
    own = sa.select(Sentence.text).filter_by(task_id=lease.task_id, worker_id=lease.worker_id)
    return db.session.scalar(own.filter_by(step=step))


def practise(prompt: Prompt, form: Json) -> dict[str, Any]:
    text = tidy(read_writing(form).text)
    check_sentence(text, prompt)
    return {"text": text}


def read_writing(form: Json) -> Writing:
    with reading("The form"):
        return Writing.model_validate({name: value for name, value in form.items() if value})
