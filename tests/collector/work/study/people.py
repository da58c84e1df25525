"""A study's worker, who knows only what the pages show."""

import re
import time
from html import unescape

import sqlalchemy as sa

from collector.core.database import db
from collector.models.studies import Arm, Dialogue, Stage
from collector.models.tasks import Lease, Task
from collector.tasks.places import time_out
from tests.collector.people import Visitor

# Words of the sample catalog's questions, and the label of the facet that each asks for.
ASKS_FOR = {
    "food": "cuisine",
    "city": "city",
    "cheap": "price range",
    "stars": "rating",
    "atmosphere": "atmosphere",
    "meal": "meal",
    "outside": "outdoor seating",
    "outdoor": "outdoor seating",
    "deliver": "delivery",
}


def answer_to(question, wanted):
    label = next(label for word, label in ASKS_FOR.items() if word in question.lower())
    return wanted.get(label, "I don't know").split(", ")[0]


def opening(wanted):
    return f"I would like {wanted['cuisine'].split(', ')[0]} food"


class Participant(Visitor):
    @property
    def wanted(self):
        panel = re.search(r'class="wanted.*?</dl>', self.html, re.S)[0]
        return {unescape(a): unescape(b) for a, b in re.findall(r"<dt>(.*?)</dt><dd>(.*?)<", panel)}

    @property
    def question(self):
        return unescape(re.findall(r"Assistant: </span>(.*?)</p>", self.html)[-1])

    @property
    def is_chatting(self):
        return 'name="text"' in self.html

    @property
    def listed(self):
        """Each listed item's title, and its facets as one text."""
        found = re.findall(r'name="pick:\d+".*?<strong>(.*?)</strong>(.*?)</label>', self.html)
        return [(unescape(title), unescape(re.sub("<.*?>", "", rest))) for title, rest in found]

    @property
    def matches(self):
        """The ranks of the listed items that have just the wanted facets."""
        line = " · ".join(f"{label} {values}" for label, values in self.wanted.items())
        return [rank for rank, (_, facets) in enumerate(self.listed, 1) if facets == line]

    def begin(self, text=None):
        return self.send().send(text=text or opening(self.wanted))

    def chat(self):
        """From the history to the list."""
        return self.begin().answer_all()

    def answer_all(self):
        while self.is_chatting:
            assert self.send(text=answer_to(self.question, self.wanted)).response.status_code == 200
        return self

    def pick(self, *ranks):
        return self.send(**{f"pick:{rank}": "on" for rank in ranks} or {"action": "none"})

    def play(self, well=True):
        self.chat()
        return self.pick(*self.matches[:3] * well)


def secrets_of(app, person):
    """The dialogue that `person` is in, or was in last, and its task's content."""
    with app.app_context():
        own = sa.select(Dialogue).filter_by(worker_id=person.worker_id)
        dialogue = db.session.scalar(own.order_by(Dialogue.id.desc()))
        return dialogue, db.session.get(Task, dialogue.task_id).content


def meet(app, person, name):
    """Make the dialogue that `person` is about to begin one with this agent."""
    with app.app_context():
        arm = db.session.scalar(sa.select(Arm.id).filter_by(name=name))
        own = sa.update(Dialogue).filter_by(worker_id=person.worker_id, stage=Stage.HISTORY)
        db.session.execute(own.values(arm_id=arm))
        db.session.commit()
    return person


def expire_leases(app):
    with app.app_context():
        db.session.execute(sa.update(Lease).values(expires_at=time.time() - 1))
        time_out()
        db.session.commit()
