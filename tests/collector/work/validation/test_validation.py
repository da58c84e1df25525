import numpy as np
import pytest
import sqlalchemy as sa

from collector.core.database import db
from collector.models.sentences import Sentence, Status, Vote
from collector.models.workers import Submission
from collector.sentences.verdicts import weigh_votes
from tests.collector.people import rows


@pytest.mark.parametrize(
    ("votes", "status"),
    [
        ([{}, {}], Status.ACCEPTED),
        ([{"natural": False}, {"complete": False}], Status.REJECTED),
        ([{}, {"complete": False}, {}], Status.ACCEPTED),
        ([{"natural": False}, {}, {"complete": False}], Status.REJECTED),
    ],
)
def test_two_votes_alike_decide_and_a_third_is_bought_on_a_split(
    app, collect, arrive, votes, status
):
    campaign = collect()
    arrive(campaign, "author").write()
    for number, vote in enumerate(votes):
        assert rows(app, Sentence)[0].status is Status.PENDING
        arrive(campaign.validation, f"voter {number}").vote(**vote)
    assert rows(app, Sentence)[0].status is status
    assert not arrive(campaign.validation, "one too many").has_task


def test_nobody_votes_on_their_own_sentence_or_twice(app, collect, arrive):
    campaign = collect(votes_per_bundle=1)
    arrive(campaign, "ann").write()
    assert not arrive(campaign.validation, "ann").has_task
    arrive(campaign.validation, "bob").vote()
    assert not arrive(campaign.validation, "bob").has_task  # in a second bundle
    assert len(rows(app, Submission)) == 4
    assert arrive(campaign.validation, "cat").has_task


def test_only_the_submitted_choice_is_kept_however_late_an_autosave_is(app, collect, arrive):
    campaign = collect()
    arrive(campaign, "ann").write().write()
    bob = arrive(campaign.validation, "bob")
    first = bob.field("step")
    bob.autosave(1, natural="yes", complete="yes")
    assert "checked" in bob.reload().html
    assert "both questions" in bob.send(natural="yes").text
    bob.vote(complete=False).autosave(2, step=first, natural="yes", complete="yes")
    assert [vote.complete for vote in rows(app, Vote)] == [False]
    assert "checked" not in bob.reload().html


def test_the_weighted_rule_buys_votes_until_it_is_sure(app, collect, arrive):
    campaign = collect(rule="weighted", votes_per_bundle=500, dialogues_per_bundle=5)
    ann = arrive(campaign, "ann")
    for number in range(16):
        ann.write(f"{'good' if number % 2 else 'poor'} sentence {number}")
    rng = np.random.default_rng(0)
    voters = {name: arrive(campaign.validation, name) for name in ("coin", "a", "b", "c", "d")}
    for _ in range(4):
        for name, voter in voters.items():
            while voter.reload().has_task:
                voter.vote(
                    complete=rng.random() < 0.5 if name == "coin" else "good" in voter.sentence
                )
        with app.app_context():
            weigh_votes()
    for sentence in rows(app, Sentence):
        assert sentence.status is (Status.ACCEPTED if "good" in sentence.text else Status.REJECTED)
    with app.app_context():
        bought = db.session.scalars(
            sa.select(sa.func.count(Vote.id)).group_by(Vote.sentence_id)
        ).all()
    assert min(bought) >= 2 and 2 < max(bought) <= 5
