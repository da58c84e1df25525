"""Searching and overruling, blocking and paying, and the figures of a collection."""

import re

import pytest
import sqlalchemy as sa
from click.testing import CliRunner

from collector.commands.aggregate import aggregate_command
from collector.core.database import db
from collector.models.accounts import AuditEntry
from collector.models.invites import Invite
from collector.models.payments import Launch, Payment
from collector.models.sentences import Sentence, Status
from collector.models.tasks import Task
from collector.models.workers import Submission, Worker
from collector.sentences.harvest import harvest_new
from collector.sentences.prompts import prompt_for
from collector.tasks.leasing import tasks_wanted
from tests.collector.people import Visitor, rows
from tests.collector.work.validation.validators import wrong_vote
from trainer.language.turns import Schema

SAID = {
    "I want Thai food": Schema(inform={"cuisine": "Thai"}),
    "I want Italian food": Schema(inform={"cuisine": "Italian"}),
    "Anywhere but Denver, 100%": Schema(exclude={"city": "Denver"}),
}


@pytest.fixture
def draft(app, collect, sample_dataset):
    """A collection of one dialogue, which asks for `SAID`."""
    campaign = collect(dialogues=1, dialogues_per_bundle=1)
    turns = [prompt_for(schema, sample_dataset.catalog.ontology) for schema in SAID.values()]
    with app.app_context():
        own = sa.update(Task).filter_by(campaign_id=campaign.id)
        db.session.execute(own.values(content={"turns": turns}))
        db.session.commit()
    return campaign


@pytest.fixture
def campaign(draft, arrive):
    ann = arrive(draft, "ann")
    for text in SAID:
        ann.write(text)
    return draft


def statuses(app):
    with app.app_context():
        harvest_new()
    return [sentence.status for sentence in rows(app, Sentence)]


def wanted(app, campaign):
    with app.app_context():
        return tasks_wanted(campaign.validation)


def test_searching_and_the_coverage_map(app, campaign, researcher):
    def found(query):
        page = researcher.get(f"/campaigns/1/sentences?{query}").html
        return sorted(map(int, re.findall(r'name="sentence" value="(\d+)"', page)))

    researcher.post("/campaigns/1/sentences", verdict="accept", newest=3)
    assert statuses(app) == [Status.TEMPLATE] * 3
    assert found("words=FOOD+want") == found("words=want+<cuisine>") == [1, 2]
    assert found("words=%25") == found("facet=city") == found("act=exclude") == [3]
    assert found("facet=city&act=inform") == found("words=_") == found("view=rejected") == []
    assert found(f"worker={rows(app, Worker)[0].pseudonym}") == [1, 2, 3]
    assert found("worker=nobody") == found(f"page={10**30}") == []
    assert "cuisine2000city0010" in researcher.get("/campaigns/1").text.replace(" ", "")


def test_overruling_many_ends_their_voting_and_is_logged(app, campaign, arrive, researcher):
    bob = arrive(campaign.validation, "bob")
    researcher.post("/campaigns/1/sentences", verdict="reject", sentence=[1, 3])
    bob.vote()  # he held the first
    assert statuses(app) == [Status.REJECTED, Status.PENDING, Status.REJECTED]
    assert wanted(app, campaign) == 2
    assert "Rejected sentences of campaign 1: 1, 3" in researcher.get("/audit?find=reject").text


def test_all_found_leaves_out_what_arrived_after_the_page(app, campaign, researcher):
    researcher.post("/campaigns/1/sentences?words=food", verdict="reject", newest=1)
    assert statuses(app) == [Status.REJECTED, Status.PENDING, Status.PENDING]
    assert "Nothing was ticked" in researcher.post("/campaigns/1/sentences", verdict="reject").text


def test_blocking_and_reinstating(app, campaign, arrive, researcher):
    bob = arrive(campaign.validation, "bob").vote()
    arrive(campaign.validation, "cat").vote()
    assert statuses(app)[0] is Status.TEMPLATE
    page = f"/campaigns/1/workers/{bob.worker_id}"
    assert "Blocked: too quick" in researcher.post(f"{page}/block", reason="too quick").text
    assert statuses(app)[0] is Status.PENDING and not bob.reload().has_task

    researcher.post(f"{page}/reinstate")
    assert statuses(app)[0] is Status.TEMPLATE and wanted(app, campaign) == 4
    assert arrive(campaign.validation, "bob").has_task
    assert [entry.action.split()[0] for entry in rows(app, AuditEntry)] == ["Blocked", "Reinstated"]


def test_reinstating_forgives_failed_gold_questions(app, collect, arrive, researcher):
    campaign = collect(gold_per_bundle=3)
    arrive(campaign, "ann").write()
    bob = arrive(campaign.validation, "bob")
    while bob.has_task:
        bob.vote(**wrong_vote(app, bob))
    researcher.post(f"/campaigns/1/workers/{bob.worker_id}/reinstate")
    bob = arrive(campaign.validation, "bob")
    assert bob.vote(**wrong_vote(app, bob)).has_task


def test_one_launch_opens_validation_too_and_the_costs_are_real(app, draft, researcher):
    terms = {"pay": "3", "budget": "30", "with_validation": "on", "validation_pay": "1"}
    launch = "/campaigns/1/launch"
    assert "Validation: The budget must" in researcher.post(launch, action="price", **terms).text
    terms["validation_budget"] = "12"
    assert "Spend up to $6.00" in researcher.post(launch, action="price", **terms).text
    researcher.post(launch, action="confirm", confirmed=researcher.field("confirmed"), **terms)
    assert [(each.terms.pay_cents, each.budget_cents) for each in rows(app, Launch)] == [
        (300, 3000),
        (100, 1200),
    ]
    assert "Invite people to “Dinner”" in researcher.get("/").text

    researcher.post("/campaigns/1/links", names="ann")
    ann = Visitor.invited(app, rows(app, Invite)[0]).get_ready()
    for text in SAID:
        ann.write(text)
    with app.app_context():
        db.session.execute(sa.update(Submission).values(arrived_at=Submission.finished_at - 1200))
        db.session.commit()
    researcher.post("/campaigns/1/sentences", verdict="accept", sentence=[1, 2])
    statuses(app)
    researcher.get("/campaigns/1/payments")
    page = researcher.get("/campaigns/1").text
    assert "Spent or owed$3.00 Cost per template$1.50" in page and "hourly pay$9.00" in page
    assert "You owe $3.00" in researcher.get("/").text

    pay = re.search(
        r'action="([^"]*mark-paid[^"]*)"', researcher.get("/campaigns/1/workers/1").html
    )
    assert "$3.00 paid" in researcher.post(pay[1].replace("&amp;", "&")).text
    assert rows(app, Payment)[0].paid_cents == 300


def test_exported_votes_aggregate_to_the_verdicts(app, campaign, arrive, researcher, tmp_path):
    for name in ("bob", "cat"):
        arrive(campaign.validation, name).vote().vote()
    researcher.post("/sentences/2/reject")
    path = tmp_path / "votes.csv"
    path.write_bytes(researcher.get("/campaigns/1/export/votes.csv").response.data)
    lines = CliRunner().invoke(aggregate_command, [str(path)]).stdout.split()
    assert [line.split(",")[1] for line in lines[1:]] == ["yes", "no"]
