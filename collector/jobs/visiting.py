"""A scripted worker's visit, from their link to their completion code.

They request the same pages as a browser, and can send only fields that a page has. They cannot
read, so they look up what a task means in the database.
"""

import sqlalchemy as sa
from bs4 import BeautifulSoup
from flask import current_app

from collector.core.database import Json, db
from collector.core.errors import Refused
from collector.models.campaigns import Campaign
from collector.models.invites import Invite
from collector.models.tasks import Lease, Task
from collector.models.workers import SCRIPTED
from collector.payments import invites
from collector.sentences.voice import PACE_SECONDS
from collector.tasks.submissions import find_worker
from collector.work.scripted import Role

TRIES = 10  # at one step


class Tab:
    """A browser tab without scripts or cookies."""

    def __init__(self, url: str) -> None:
        self._client = current_app.test_client(use_cookies=False)
        self._request("GET", url, {})

    def send(self, **entries: str) -> None:
        if missing := entries.keys() - {each["name"] for each in self.page.select("form [name]")}:
            raise Refused(f"The page “{self._heading}” has no field {min(missing)!r}.")
        self._request("POST", self.url, self.hidden | entries)

    def _request(self, method: str, url: str, form: Json) -> None:
        with current_app.app_context():  # a request must not share the caller's session
            response = self._client.open(url, method=method, data=form, follow_redirects=True)
        self.url, self.refused = response.request.path, response.status_code == 422
        self.page = BeautifulSoup(response.text, "html.parser")
        fields = self.page.select("input[type=hidden]")
        self.hidden = {str(field["name"]): str(field["value"]) for field in fields}
        if response.status_code not in (200, 422):
            raise Refused(f"A worker's page failed: {response.status}. See the server's log.")

    @property
    def problem(self) -> str:
        return " ".join(each.get_text() for each in self.page.select("#problem"))

    @property
    def _heading(self) -> str:
        return self.page.select("h1, h2")[-1].get_text(strip=True)


def visit(campaign: Campaign, name: str, role: Role) -> None:
    tab = _join(campaign, name)
    tab.send(action="consent")
    refusals = 0
    while not tab.url.endswith("/finished"):
        step = tab.hidden.get("step")
        if step is None:  # no task is left
            tab.send(action="finish")
        elif tab.page.select("#feedback"):
            tab.send()
        elif refusals >= TRIES:
            if not role.skips or step.startswith("practice"):
                raise Refused(f"A scripted worker could not get past this: {tab.problem}")
            tab.send(action="skip")
        elif step.startswith("practice"):
            exercise = campaign.briefing["practice"][-int(step.partition(".")[2])]
            tab.send(**role.practise(exercise))
        else:
            tab.send(**role.answer(*_after_a_pause(int(step.partition(".")[0]))))
        refusals = refusals + 1 if tab.refused else 0


def _join(campaign: Campaign, name: str) -> Tab:
    invite = Invite(launch=campaign.launch, worker=find_worker(SCRIPTED, name, rehearsal=True))
    db.session.add(invite)
    db.session.commit()
    try:
        tab = Tab(f"/join/{invite.token}")
        tab.send()
    finally:
        invites.revoke(invite)
        db.session.commit()
    if tab.refused:
        raise Refused(f"A scripted worker was turned away: {tab.problem}")
    return tab


def _after_a_pause(lease_id: int) -> tuple[Lease, Task]:
    earlier = sa.update(Lease).filter_by(id=lease_id).values(shown_at=Lease.shown_at - PACE_SECONDS)
    db.session.execute(earlier)
    db.session.commit()
    lease = db.session.get_one(Lease, lease_id, populate_existing=True)
    return lease, db.session.get_one(Task, lease.task_id, populate_existing=True)
