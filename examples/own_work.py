"""A kind of work of one's own: each task asks for a description of one item.

Call `collector.work.registry.register(Describing())` before the app is created.
"""

from pathlib import Path

import sqlalchemy as sa
from flask import Blueprint, Flask
from pydantic import BaseModel

from collector import library
from collector.app import create_app
from collector.core.database import Json, db
from collector.core.errors import Refused
from collector.core.text import tidy
from collector.models.campaigns import Campaign
from collector.models.library import StoredDataset
from collector.models.tasks import Lease, Task
from collector.models.workers import Submission, Worker
from collector.work.base import WorkKind
from collector.work.creating import Draft
from collector.work.scripted import Form, Role
from collector.work.settings import CampaignSettings, consent_field


class Settings(CampaignSettings):
    dataset: str
    items: int = 20
    consent: str = consent_field("You will describe items. We may publish what you write, unnamed.")


class Description(BaseModel):
    title: str
    text: str  # empty until a worker has written it
    author: int | None = None


class Describer(Role):
    def answer(self, lease: Lease, task: Task) -> Form:
        return {"text": f"I have heard good things about {task.content['title']}."}


class Describing(WorkKind):
    name, settings, scripted = "describing", Settings, Describer
    task, unit = "Describe {}", "item"
    shapes = {"task.content": Description}

    def show(self, submission: Submission, task: Task) -> Json:
        return {"prompt": task.content}

    def answer(self, submission: Submission, lease: Lease, task: Task, form: Json) -> bool:
        if not (text := tidy(form.get("text", ""))):
            raise Refused("Write a few words first.")
        task.content = task.content | {"text": text, "author": submission.worker_id}
        submission.worked += 1
        return True

    def install(self, app: Flask) -> None:
        """Only because its page is outside Facetalk's own `templates/`."""
        app.register_blueprint(Blueprint(self.name, __name__, template_folder="templates"))

    def create(self, choices: Json, replaced: Campaign | None = None) -> Campaign:
        settings = Settings(**choices)
        draft = Draft(settings, library.find(StoredDataset, settings.dataset))
        items = [{"title": title, "text": ""} for title in draft.catalog.titles[: settings.items]]
        briefing = {"item": draft.catalog.ontology.item, "practice": [], "example": items[0]}
        campaign = Campaign(**draft.shared, kind=self.name, bundle_size=2, briefing=briefing)
        draft.store(campaign, [{"content": item} for item in items], replaced)
        return campaign

    def erase(self, worker: Worker) -> None:
        own = (
            sa.select(Task)
            .join(Campaign, Campaign.id == Task.campaign_id)
            .filter_by(kind=self.name)
        )
        for task in db.session.scalars(own).all():
            if task.content.get("author") == worker.id:
                task.content, task.open_slots = {"title": task.content["title"], "text": ""}, 1


def create_draft(home: Path, dataset: str) -> int:
    with create_app(home).app_context():
        campaign = Describing().create({"name": "Places", "contact": "the lab", "dataset": dataset})
        db.session.commit()
        return campaign.id


def read_answers(home: Path, campaign_id: int) -> list[Json]:
    with create_app(home).app_context():
        own = sa.select(Task).filter_by(campaign_id=campaign_id).order_by(Task.id)
        return [task.content for task in db.session.scalars(own) if task.content["text"]]
