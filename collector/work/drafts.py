"""Changes a collection or a study after its creation: its name and, in a draft, any setting."""

import time

import sqlalchemy as sa
from pydantic import TypeAdapter

from collector.accounts import audit
from collector.core.database import Json, db
from collector.models.campaigns import Campaign
from collector.models.jobs import Job
from collector.work import deleting
from collector.work.base import WorkKind
from collector.work.creating import SHARED
from collector.work.registry import kind_of
from collector.work.settings import CampaignSettings, Name
from trainer.errors import reading

JUST_NOW_SECONDS = 600


def create_once(kind: WorkKind, settings: CampaignSettings) -> tuple[Campaign, bool]:
    """A new draft, or the one that these very settings have just made. Says whether it is new."""
    recent = sa.select(Campaign).where(Campaign.created_at > time.time() - JUST_NOW_SECONDS)
    for campaign in db.session.scalars(recent.filter_by(name=settings.name)):
        same = campaign.settings == settings.model_dump(mode="json")
        if same and not deleting.why_not_editable(campaign):
            return campaign, False
    return kind.create(settings.model_dump()), True


def edit(campaign: Campaign, settings: CampaignSettings, actor: str) -> Campaign:
    """Make the draft again from `settings`, under the same ids."""
    deleting.check_editable(campaign)  # before the slow part, and again under a lock
    edited = kind_of(campaign).create(settings.model_dump(), campaign)
    audit(actor, f"Edited the draft {campaign.id}, “{edited.name}”")
    return edited


def rename(campaign: Campaign, name: str, actor: str) -> None:
    with reading("The name"):
        name = TypeAdapter(Name).validate_python(name)
    if name != campaign.name:
        audit(actor, f"Renamed campaign {campaign.id} from “{campaign.name}” to “{name}”")
    for part in campaign.parts:
        part.name = name
    db.session.execute(sa.update(Job).filter_by(campaign_id=campaign.id).values(name=name))


def delete(campaign: Campaign, actor: str) -> None:
    deleting.delete(campaign)
    what = "rehearsal" if campaign.rehearsal else "draft"
    audit(actor, f"Deleted the {what} {campaign.id}, “{campaign.name}”")


def settings_of(campaign: Campaign) -> Json:
    """As the form of creation names them."""
    chosen: Json = {}
    for part in campaign.parts:
        chosen |= kind_of(part).settings_of(part)
    return chosen | {name: getattr(campaign, name) for name in SHARED}
