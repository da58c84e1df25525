"""Workers and researchers who use the real pages through Flask's test client."""

import itertools
import re
from html import unescape

import sqlalchemy as sa

from collector.core.database import db
from collector.models.campaigns import Campaign
from collector.models.tasks import Lease, Task
from collector.tasks.submissions import find_worker, resume_or_start

_numbers = itertools.count()


def rows(app, model, **where):
    with app.app_context():
        return db.session.scalars(sa.select(model).filter_by(**where).order_by(model.id)).all()


class Reader:
    response = None

    @property
    def html(self):
        return self.response.get_data(as_text=True)

    @property
    def text(self):
        return " ".join(unescape(re.sub(r"<[^>]*>", "", self.html)).split())

    def field(self, name):
        found = re.search(rf'name="{name}"[^>]*?\svalue="([^"]*)"', self.html)
        return found and unescape(found[1])


class Visitor(Reader):
    """A worker whose browser keeps no cookies."""

    def __init__(self, app, campaign, name):
        self.app, self.client = app, app.test_client(use_cookies=False)
        with app.app_context():
            worker = find_worker("test", name, campaign.rehearsal)
            submission = resume_or_start(db.session.get(Campaign, campaign.id), worker)
            db.session.commit()
        self.worker_id, self.submission_id = worker.id, submission.id
        self.url = f"/work/{submission.token}"

    @classmethod
    def invited(cls, app, invite):
        visitor = cls.__new__(cls)
        visitor.client = app.test_client(use_cookies=False)
        visitor.url = visitor.client.post(f"/join/{invite.token}").location
        return visitor

    def reload(self):
        self.response = self.client.get(self.url, follow_redirects=True)
        return self

    def send(self, **form):
        form.setdefault("step", self.field("step") or "")
        self.response = self.client.post(self.url, data=form, follow_redirects=True)
        return self

    def autosave(self, number, **form):
        form = {"step": self.field("step"), "draft_number": number} | form
        assert self.client.post(f"{self.url}/draft", data=form).status_code == 204

    def consent(self):
        return self.reload().send(action="consent", version=self.field("version"))

    def get_ready(self):
        self.consent()
        while (self.field("step") or "").startswith("practice"):
            self.send(text="just practising", natural="yes", complete="yes").reload()
        return self

    @property
    def has_task(self):
        return self.field("step") is not None

    @property
    def values(self):
        """What the page asks to have said."""
        cue = re.search(r'class="cue".*', self.html)[0]
        return [unescape(value) for value in re.findall(r"<strong>(.*?)</strong>", cue)]

    @property
    def sentence(self):
        """The sentence to vote on."""
        return unescape(re.findall(r"Person: </span>(.*?)</p>", self.html)[-1])

    def write(self, text=None, **form):
        unique = "".join(chr(ord("a") + int(digit)) for digit in str(next(_numbers)))
        return self.send(text=text or f"I fancy {' and '.join(self.values)} x{unique}", **form)

    def skip_to(self, facets):
        """Find a turn that states at least this many values which a validator can mark."""
        while True:
            with self.app.app_context():
                lease = db.session.get(Lease, int(self.field("step").partition(".")[0]))
                task = db.session.get(Task, lease.task_id)
                if sum(cue["markable"] for cue in task.content["turns"][0]["cues"]) >= facets:
                    return self
            self.send(action="skip")

    def write_dialogue(self):
        lease = self.field("step").partition(".")[0]
        while self.has_task and self.field("step").startswith(f"{lease}."):
            assert self.write().response.status_code == 200
        return self

    def vote(self, complete=True, natural=True, **form):
        answers = {True: "yes", False: "no"}
        return self.send(natural=answers[natural], complete=answers[complete], **form)


class Researcher(Reader):
    def __init__(self, app):
        self.client = app.test_client()

    def get(self, url):
        self.response = self.client.get(url, follow_redirects=True)
        return self

    def post(self, url, **form):
        form.setdefault("csrf_token", self.field("csrf_token") or self.get("/").field("csrf_token"))
        self.response = self.client.post(url, data=form, follow_redirects=True)
        return self

    def log_in(self, name, password):
        return self.get("/login").post("/login", name=name, password=password)
