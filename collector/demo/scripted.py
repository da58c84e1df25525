"""Scripted writers and voters, who work through the same functions as people do.

Writers fill in starter templates. Voters understand nothing: they approve a sentence, unless a
person has voted against it.
"""

import numpy as np
import sqlalchemy as sa

from collector.core.database import db, lock
from collector.core.errors import Refused
from collector.library import open_dataset
from collector.models.campaigns import Campaign
from collector.models.sentences import Sentence, Status
from collector.models.tasks import LeaseState, Task
from collector.models.workers import SCRIPTED, Submission
from collector.sentences.harvest import harvest_new
from collector.sentences.voice import PACE_SECONDS, Voice
from collector.tasks import leasing
from collector.tasks.submissions import find_worker, resume_or_start
from collector.work import campaigns, flow
from trainer.language.turns import Schema

VOTERS, TRIES = 3, 10
HEAD_START, WAITING = 3, 12  # dialogues that are finished at once; sentences left for a person


def head_start(campaign: Campaign) -> None:
    """Some finished work, so that every page has something to show."""
    for _ in range(HEAD_START):
        _write_dialogue(campaign)
    for sentence in _pending(campaign):
        while _vote(sentence):
            pass
    _accompany(campaign)


def keep_company() -> None:
    """Decide what people wrote or voted on, and keep sentences waiting for their vote."""
    _accompany(campaigns.collections()[-1])  # the demo's own; the visitor may have added others
    db.session.commit()
    harvest_new()


def _accompany(campaign: Campaign) -> None:
    while sum(s.worker.scripted for s in _pending(campaign)) < WAITING and _write_dialogue(
        campaign
    ):
        pass
    for sentence in _pending(campaign):
        people = [sentence.worker, *(vote.worker for vote in sentence.votes)]
        if not sentence.votes or not all(person.scripted for person in people):
            _vote(sentence)


def _pending(campaign: Campaign) -> list[Sentence]:
    pending = sa.select(Sentence).filter_by(campaign_id=campaign.id, status=Status.PENDING)
    return list(db.session.scalars(pending.execution_options(populate_existing=True)))


def _write_dialogue(campaign: Campaign) -> bool:
    ontology, rng = open_dataset(campaign.dataset).catalog.ontology, np.random.default_rng()
    submission = _submission(campaign, f"writer {rng.integers(100)}")
    held = leasing.lease_next(submission)
    if held is None:
        return False
    voice = Voice(ontology, rng)
    refusals = 0
    while held and refusals < TRIES:
        task = held[1]
        schema = Schema.model_validate(task.content["turns"][task.step]["schema"])
        try:
            held = _answer(submission, held, text=voice.say(schema))
        except Refused:  # it repeated itself
            refusals += 1
    if held:
        leasing.give_back(held[0], LeaseState.SKIPPED)
    return True


def _vote(sentence: Sentence) -> bool:
    """One more vote on the sentence, if it has room for one."""
    ballot = db.session.get_one(Task, sentence.ballot_id)
    lock(ballot)
    db.session.refresh(sentence)
    cast = sum(vote.worker.scripted for vote in sentence.votes)
    if ballot.open_slots <= 0 or cast >= VOTERS:
        return False
    leasing.add_slots(ballot.id, -1)
    submission = _submission(db.session.get_one(Campaign, ballot.campaign_id), f"voter {cast + 1}")
    choice = "yes" if all(vote.natural and vote.complete for vote in sentence.votes) else "no"
    _answer(submission, leasing.grant(submission, ballot.id), natural="yes", complete=choice)
    return True


def _submission(campaign: Campaign, name: str) -> Submission:
    return resume_or_start(campaign, find_worker(SCRIPTED, name, rehearsal=True))


def _answer(submission: Submission, held: leasing.Held, **form: str) -> leasing.Held | None:
    held[0].shown_at -= PACE_SECONDS
    return flow.answer(submission, held, form)
