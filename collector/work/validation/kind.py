"""Voting on a sentence: is it natural, and does it state every value?"""

import math
import time
from typing import Literal, cast

import sqlalchemy as sa
from flask import Flask
from typing_extensions import TypedDict

from collector.core.chores import Chore
from collector.core.damage.shapes import StoredQuestion
from collector.core.database import Json, db, duplicate
from collector.core.errors import Refused
from collector.models.campaigns import Campaign, CampaignState, Rule
from collector.models.sentences import Vote
from collector.models.tasks import Lease, Task
from collector.models.workers import Submission, Worker
from collector.sentences import standing, verdicts
from collector.sentences.marking import marked_spans, reworded
from collector.sentences.prompts import Question
from collector.sentences.verdicts import MOST_VOTES, VOTES_TO_DECIDE
from collector.tasks import leasing
from collector.tasks.leasing import Held
from collector.work.base import WorkKind
from collector.work.campaigns import collection_of
from collector.work.preview import draw_turn
from collector.work.registry import kind_of
from collector.work.scripted import OFF_TOPIC, Form, Role
from collector.work.validation.creating import NAME
from collector.work.validation.gold_schedule import gold_record, next_gold
from collector.work.validation.screening import GoldAnswer, GoldKind, failure

FASTEST_SECONDS = 1.0  # a quicker vote is flagged
_ADD_VOTE = sa.insert(Vote)


class _Erased(TypedDict):
    erased: Literal[True]


class Validator(Role):
    """Knows the gold answers, and approves whatever else is not off topic."""

    called = "validator"

    def practise(self, exercise: Json) -> Form:
        return self._vote(GoldKind.of(exercise["complete"], exercise))

    def answer(self, lease: Lease, task: Task) -> Form:
        if task.gold is not None:
            return self._vote(GoldKind.of(task.gold, task.content))
        approves = (task.content.get("text") not in OFF_TOPIC) != self.slips()
        return self._vote(GoldKind.SOUND if approves else GoldKind.WRONG)

    def _vote(self, kind: GoldKind) -> Form:
        return {
            "natural": "no" if kind is GoldKind.GARBLED else "yes",
            "complete": "yes" if kind is GoldKind.SOUND else "no",
        }


class ValidationWork(WorkKind):
    name, scripted, section = NAME, Validator, None
    shapes = {"task.content": StoredQuestion | _Erased}
    chores = [Chore(verdicts.weigh_votes, 20)]
    task, unit = "Check {} that others wrote, after a short practice", "sentence"
    when_waiting = ", or while more sentences are on their way"
    when_offered = ", so validation starts once sentences are written"
    why_no_open_link = "Validators need personal links, or an author could vote on their own work."

    def install(self, app: Flask) -> None:
        app.add_template_global(reworded)

    def lease_next(self, submission: Submission) -> Held | None:
        gold = next_gold(submission)
        return leasing.grant(submission, gold) if gold else leasing.lease_next(submission)

    def show(self, submission: Submission, task: Task) -> Json:
        return {"prompt": task.content}

    def answer(self, submission: Submission, lease: Lease, task: Task, form: Json) -> bool:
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
                "flags": {"fast": f"voted in {seconds:.1f} s"}
                if seconds < FASTEST_SECONDS
                else None,
            }
            db.session.connection().execute(_ADD_VOTE, vote)
            verdicts.decide(sentence, submission.campaign.rule)
        submission.worked += 1
        return True

    def practise(self, exercise: Json, form: Json) -> Json:
        return {"right": GoldKind.of(exercise["complete"], exercise).grade(*_choices(form))}

    def failed_checks(self, submission: Submission) -> bool:
        return failure(gold_record(submission)) is not None

    def places_needed(self, campaign: Campaign) -> tuple[int, int | None]:
        """Counts on the fewest votes for each sentence, those yet to be written included."""
        source = collection_of(campaign)
        to_come = kind_of(source).sentences_to_come(source) * VOTES_TO_DECIDE
        places = math.ceil((leasing.tasks_wanted(campaign) + to_come) / campaign.tasks_per_place)
        if not (places and kind_of(source).launches_with_validation):
            return places, None  # nobody knows how many turns a study will misread
        # However few the sentences are, nobody votes on one twice.
        most_votes = MOST_VOTES if campaign.rule is Rule.WEIGHTED else VOTES_TO_DECIDE + 1
        least = max(places, VOTES_TO_DECIDE)
        return least, math.ceil(least * most_votes / VOTES_TO_DECIDE) - least

    def is_on_its_way(self, campaign: Campaign) -> bool:
        source = collection_of(campaign)
        goes_on = source is not campaign and source.state is not CampaignState.CLOSED
        return goes_on and leasing.tasks_wanted(source) > 0

    def settings_of(self, campaign: Campaign) -> Json:
        return {
            "rule": campaign.rule,
            "votes_per_bundle": campaign.bundle_size,
            "gold_per_bundle": campaign.gold_per_bundle,
        }

    def summary(self, campaign: Campaign) -> str:
        bundle = f"{campaign.bundle_size}, with {campaign.gold_per_bundle} gold"
        return f"Sentences in a bundle: {bundle}. Rule: {campaign.rule}."

    def draw_example(self, campaign: Campaign, facet: str | None, number: int) -> Json:
        return draw_turn(campaign, facet, number)

    def copy_tasks(self, real: Campaign, copy: Campaign, most: int) -> int:
        """Only the gold: a rehearsal votes on its own sentences."""
        gold = sa.select(Task).where(Task.campaign_id == real.id, Task.gold.is_not(None))
        for task in db.session.scalars(gold).all():
            duplicate(task, campaign_id=copy.id)
        return 0

    def erase(self, worker: Worker) -> None:
        """Stopping them has bought their votes anew."""
        connection = db.session.connection()
        connection.execute(sa.update(Lease).filter_by(worker_id=worker.id).values(passed=None))
        connection.execute(sa.delete(Vote).filter_by(worker_id=worker.id))


def _choices(form: Json) -> tuple[bool, bool]:
    if not {form.get("natural"), form.get("complete")} <= {"yes", "no"}:
        raise Refused("Please answer both questions.")
    return form["natural"] == "yes", form["complete"] == "yes"
