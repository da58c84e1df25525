"""Whatever workers, researchers and the clock do, in whatever order, leases and votes add up."""

import random

import pytest
import sqlalchemy as sa

from collector.core.database import db
from collector.models.sentences import Sentence, Status
from collector.models.tasks import Lease
from collector.models.workers import Worker
from collector.sentences import standing, verdicts
from collector.sentences.verdicts import weigh_votes
from collector.tasks.leasing import tasks_wanted
from collector.tasks.places import time_out
from collector.workers import erasure
from tests.collector.invariants import check_work
from tests.collector.people import Visitor, rows

EVENTS = {
    "answer": 16, "arrive": 4, "repeat": 2, "skip": 1, "leave": 1, "resume": 1, "expire": 1,
    "sweep": 1, "block": 1, "reinstate": 1.5, "overrule": 0.5, "erase": 0.3, "weigh": 1,
}  # fmt: skip


class World:
    def __init__(self, app, campaign, rng):
        self.app, self.campaign, self.rng = app, campaign, rng
        self.visitors, self.sent = [], []

    def join(self, part, name):
        self.visitors.append(Visitor(self.app, part, name).get_ready())
        return self.visitors[-1]

    def arrive(self):
        # Six people in both campaigns, so that authors come to validate.
        self.join(self.rng.choice(self.campaign.parts), f"person {self.rng.randrange(6)}")

    def answer(self, visitor=None):
        """From the page that they have open, however old it is."""
        visitor = visitor or self.rng.choice(self.visitors)
        if not visitor.has_task:
            return visitor.reload()
        self.sent.append((visitor, visitor.field("step")))
        votes = 'name="natural"' in visitor.html
        return visitor.vote(complete=self.rng.random() < 0.6) if votes else visitor.write()

    def repeat(self):
        for visitor, step in self.rng.sample(self.sent, min(1, len(self.sent))):
            visitor.send(step=step, text="sent once more", natural="no", complete="no")

    def skip(self):
        self.rng.choice(self.visitors).send(action="skip")

    def leave(self):
        self.rng.choice(self.visitors).send(action="finish")

    def resume(self):
        self.rng.choice(self.visitors).send(action="resume")

    def expire(self):
        own = sa.update(Lease).filter_by(worker_id=self.rng.choice(self.visitors).worker_id)
        db.session.execute(own.values(expires_at=0))

    def sweep(self):
        time_out()

    def weigh(self):
        weigh_votes()

    def block(self):
        self._to_one(lambda worker: standing.stop(worker, "a test"), Worker)

    def reinstate(self):
        self._to_one(standing.reinstate, Worker, stopped="a test", erased_at=None)

    def erase(self):
        self._to_one(erasure.erase, Worker, erased_at=None)

    def overrule(self):
        self._to_one(lambda each: verdicts.overrule(each, self.rng.random() < 0.5), Sentence)

    def _to_one(self, action, model, **where):
        if found := db.session.scalars(
            sa.select(model).filter_by(**where).order_by(model.id)
        ).all():
            action(self.rng.choice(found))

    def happen(self, event):
        with self.app.app_context():
            getattr(self, event)()
            db.session.commit()


@pytest.mark.parametrize(("rule", "seed"), [("two-votes", 0), ("weighted", 1)])
def test_events_in_any_order(app, collect, rule, seed):
    random.seed(seed)  # which places the gold questions
    campaign = collect(dialogues=2, rule=rule, votes_per_bundle=12, gold_per_bundle=1)
    world = World(app, campaign, random.Random(seed))
    world.join(campaign, "person 0")
    for event in world.rng.choices(list(EVENTS), list(EVENTS.values()), k=90):
        world.happen(event)
        check_work(app)

    # No task is lost either: once everyone has gone, newcomers can bring all to an end.
    for visitor in world.visitors:
        visitor.send(action="finish")
    for number, part in enumerate([campaign, *[campaign.validation] * 12]):
        world.happen("weigh")
        with app.app_context():
            wanted = tasks_wanted(part)
        newcomer = wanted and world.join(part, f"newcomer {number}")
        while newcomer and newcomer.has_task:
            world.answer(newcomer)
    world.happen("weigh")
    check_work(app)
    assert rows(app, Sentence) and not rows(app, Sentence, status=Status.PENDING)
    with app.app_context():
        assert [tasks_wanted(part) for part in campaign.parts] == [0, 0]
