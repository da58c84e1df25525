"""Turns votes into verdicts, and buys just the votes that a verdict still needs."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
import sqlalchemy as sa

from collector.core.database import db, lock
from collector.models.campaigns import Campaign, Rule
from collector.models.sentences import ACCEPTED, Sentence, Status, Vote
from collector.models.tasks import Task
from collector.sentences import aggregation
from collector.tasks.leasing import add_slots

VOTES_TO_DECIDE = 2
# The weighted rule buys one vote after another until it is this sure, or has this many.
SURE_ENOUGH, MOST_VOTES = 0.9, 5

APPROVES = Vote.natural & Vote.complete
_BY_BALLOT = Sentence.ballot_id == sa.bindparam("ballot")
_TAKE_VOTE = (
    sa.update(Sentence)
    .where(_BY_BALLOT)
    .values(votes_wanted=Sentence.votes_wanted - 1)
    .returning(Sentence.id, Sentence.status, Sentence.overruled, Sentence.votes_wanted)
)
_COUNTED = sa.select(APPROVES).where(Vote.sentence_id == sa.bindparam("sentence"), Vote.counted)
_SETTLE = sa.update(Sentence).where(Sentence.id == sa.bindparam("sentence"))


class Tally(NamedTuple):
    """Where the voting on a sentence stands. Whoever has one holds the sentence's lock."""

    id: int
    status: Status
    overruled: bool
    votes_wanted: int
    ballot_id: int


def take_vote(ballot_id: int) -> Tally | None:
    """Lock the ballot's sentence, and count one of the votes that it wanted as given."""
    row = db.session.connection().execute(_TAKE_VOTE, {"ballot": ballot_id}).first()
    return Tally._make([*row, ballot_id]) if row else None


def decide(sentence: Tally, rule: Rule | None) -> None:
    """Apply `rule` to the sentence's counted votes."""
    if sentence.overruled:
        return _settle(sentence, sentence.status, 0)
    votes = _counted_votes(sentence.id)
    if rule is Rule.WEIGHTED:  # `weigh` decides, once there are enough
        return _settle(sentence, Status.PENDING, max(VOTES_TO_DECIDE - len(votes), 0))
    yes, no = sum(votes), len(votes) - sum(votes)
    wanted = max(VOTES_TO_DECIDE - max(yes, no), int(yes == no))  # reinstated votes can make a tie
    return _settle(sentence, Status.PENDING if wanted else _verdict(yes > no), wanted)


def recount(sentence: Sentence) -> None:
    """Decide afresh, after some of the sentence's votes have ceased to count."""
    validation = sentence.campaign.validation
    decide(_locked(sentence), validation.rule if validation else None)


def overrule(sentence: Sentence, accept: bool) -> None:
    overrule_all([sentence.id], accept)


def overrule_all(sentence_ids: Sequence[int], accept: bool) -> None:
    """A researcher's verdict, which no vote changes. No further vote is bought for them."""
    chosen, connection = Sentence.id.in_(sentence_ids), db.session.connection()
    connection.execute(sa.update(Sentence).where(chosen).values(overruled=True))  # and lock them
    ballots = sa.update(Task).where(
        Task.id == Sentence.ballot_id, chosen, Sentence.votes_wanted > 0
    )
    connection.execute(ballots.values(open_slots=Task.open_slots - Sentence.votes_wanted))
    connection.execute(sa.update(Sentence).where(chosen).values(votes_wanted=0))
    # What is accepted already keeps what the delexicalizer has made of it.
    changing = chosen & Sentence.status.not_in(ACCEPTED) if accept else chosen
    connection.execute(sa.update(Sentence).where(changing).values(status=_verdict(accept)))


def weigh(campaign: Campaign) -> None:
    """Under the weighted rule, decide the sentences that have all the votes they asked for."""
    ready = sa.select(Sentence).join(Task, Task.id == Sentence.ballot_id)
    ready = ready.where(Task.campaign_id == campaign.id, Sentence.status == Status.PENDING)
    sentences = db.session.scalars(
        ready.where(Sentence.votes_wanted == 0).order_by(Sentence.id)
    ).all()
    if not sentences:
        return
    votes = vote_table(campaign)
    answers = aggregation.aggregate(votes).answers.set_index("question").to_dict("index")
    weighed = votes["question"].value_counts().to_dict()
    for sentence in sentences:
        state, count = _locked(sentence), len(_counted_votes(sentence.id))
        waiting = state.status is Status.PENDING and not state.votes_wanted
        if waiting and count == weighed.get(sentence.id):  # nothing has happened meanwhile
            best = answers[sentence.id]
            if best["confidence"] >= SURE_ENOUGH or count >= MOST_VOTES:
                _settle(state, _verdict(best["answer"]), 0)
            else:
                _settle(state, Status.PENDING, 1)


def vote_table(campaign: Campaign, latest: int | None = None) -> pd.DataFrame:
    """A validation campaign's counted votes, or so many on its `latest` sentences."""
    writing = sa.select(Campaign.id).filter_by(validation_id=campaign.id)
    votes = (
        sa.select(Vote.sentence_id, Vote.worker_id, APPROVES)
        .join(Sentence)
        .where(Sentence.campaign_id == writing.scalar_subquery(), Vote.counted)
        .order_by(Sentence.id.desc())
        .limit(latest)
    )
    return pd.DataFrame(db.session.execute(votes).all(), columns=list(aggregation.COLUMNS))


def _counted_votes(sentence_id: int) -> Sequence[bool]:
    return db.session.connection().scalars(_COUNTED, {"sentence": sentence_id}).all()


def _verdict(accept: bool) -> Status:
    return Status.ACCEPTED if accept else Status.REJECTED


def _locked(sentence: Sentence) -> Tally:
    lock(sentence)
    return Tally._make(getattr(sentence, field) for field in Tally._fields)


def _settle(sentence: Tally, status: Status, votes_wanted: int) -> None:
    if status in ACCEPTED and sentence.status in ACCEPTED:
        status = sentence.status  # keep what the delexicalizer has made of it
    if (status, votes_wanted) != (sentence.status, sentence.votes_wanted):
        change = {"sentence": sentence.id, "status": status, "votes_wanted": votes_wanted}
        db.session.connection().execute(_SETTLE, change)
    if votes_wanted != sentence.votes_wanted:
        add_slots(sentence.ballot_id, votes_wanted - sentence.votes_wanted)


def weigh_votes() -> None:
    for campaign in db.session.scalars(sa.select(Campaign).filter_by(rule=Rule.WEIGHTED)).all():
        weigh(campaign)
        db.session.commit()
