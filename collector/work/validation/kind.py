"""Voting on a sentence: is it natural, and does it state every value?"""

import time
from typing import Any, cast

import sqlalchemy as sa

from collector.core.database import Json, db
from collector.core.errors import Refused
from collector.models.sentences import Vote
from collector.models.tasks import Lease, Task
from collector.models.workers import Submission
from collector.sentences import standing, verdicts
from collector.sentences.flags import vote_flags
from collector.sentences.marking import marked_spans
from collector.sentences.prompts import Question
from collector.work.validation.gold_schedule import gold_record
from collector.work.validation.screening import GoldAnswer, GoldKind, failure

_ADD_VOTE = sa.insert(Vote)


def show(submission: Submission, task: Task) -> dict[str, Any]:
    return {"prompt": task.content, "part_done": 0}


def answer(submission: Submission, lease: Lease, task: Task, form: Json) -> bool:
    natural, complete = _choices(form)
    question = cast(Question, task.content)
    facets = [cue["facet"] for cue in question["cues"] if cue["markable"]]
    # The word picker serves an approval only, and a No hides it with whatever was ticked.
    spans = marked_spans(question["text"], facets, form) if natural and complete else None
    if task.gold is not None:
        kind, earlier = GoldKind.of(task.gold, question), gold_record(submission)
        lease.passed = kind.grade(natural, complete)
        submission.gold_done += 1
        if reason := failure([*earlier, GoldAnswer(kind, lease.passed)]):
            standing.stop(submission.worker, reason)
    elif sentence := verdicts.take_vote(task.id):  # unless its author had it erased
        seconds = time.time() - lease.shown_at
        vote = {
            "sentence_id": sentence.id,
            "submission_id": submission.id,
            "worker_id": submission.worker_id,
            "natural": natural,
            "complete": complete,
            "spans": spans or None,
            "seconds": seconds,
            "flags": vote_flags(seconds),
        }
        db.session.connection().execute(_ADD_VOTE, vote)
        verdicts.decide(sentence, submission.campaign.rule)
    submission.worked += 1
    return True


def stored_text(lease: Lease, step: int) -> None:
    """A vote has no text."""


def practise(prompt: Json, form: Json) -> dict[str, Any]:
    return {"right": GoldKind.of(prompt["complete"], prompt).grade(*_choices(form))}


def _choices(form: Json) -> tuple[bool, bool]:
    if not {form.get("natural"), form.get("complete")} <= {"yes", "no"}:
        raise Refused("Please answer both questions.")
    return form["natural"] == "yes", form["complete"] == "yes"
