"""Changes a collection or a study after its creation: its name and, in a draft, any setting."""

import time

import sqlalchemy as sa
from pydantic import TypeAdapter

from collector.accounts import audit
from collector.core.database import Json, db
from collector.models.campaigns import Campaign, Kind
from collector.models.jobs import Job
from collector.models.studies import Study
from collector.models.tasks import Task
from collector.work import deleting
from collector.work.campaigns import create_collection
from collector.work.settings import CampaignSettings, CollectionSettings, Name
from collector.work.study.creating import create_study
from collector.work.study.settings import StudySettings
from trainer.errors import reading

JUST_NOW_SECONDS = 600


def create_once(settings: CampaignSettings) -> tuple[Campaign, bool]:
    """A new draft, or the one that these very settings have just made. Says whether it is new."""
    recent = sa.select(Campaign).where(Campaign.created_at > time.time() - JUST_NOW_SECONDS)
    for campaign in db.session.scalars(recent.filter_by(name=settings.name)):
        same = campaign.settings == settings.model_dump(mode="json")
        if same and not deleting.why_not_editable(campaign):
            return campaign, False
    return _create(settings, None), True


def edit(campaign: Campaign, settings: CampaignSettings, actor: str) -> Campaign:
    """Make the draft again from `settings`, under the same ids."""
    deleting.check_editable(campaign)  # before the slow part, and again under a lock
    edited = _create(settings, campaign)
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
    """As the form of creation names them. An early campaign kept only what its rows show."""
    validation = campaign.parts[-1]
    shared = ("name", "contact", "consent", "rehearsal", "lease_minutes")
    shown = {name: getattr(campaign, name) for name in shared} | {
        "rule": validation.rule,
        "votes_per_bundle": validation.bundle_size,
        "gold_per_bundle": validation.gold_per_bundle,
    }
    if campaign.kind is Kind.STUDY:
        study = db.session.get_one(Study, campaign.id)
        runs = {"runs": [arm.run.fingerprint for arm in study.arms]}
        return (campaign.settings or _of_study(study)) | shown | runs
    dataset = {"dataset": campaign.dataset.fingerprint}
    return (campaign.settings or _of_collection(campaign)) | shown | dataset


def _create(settings: CampaignSettings, replaced: Campaign | None) -> Campaign:
    if isinstance(settings, StudySettings):
        return create_study(settings, replaced).campaign
    assert isinstance(settings, CollectionSettings)
    return create_collection(settings, replaced)


def _of_collection(campaign: Campaign) -> Json:
    tasks = sa.select(sa.func.count()).where(Task.campaign_id == campaign.id)
    return {
        "dialogues": db.session.scalar(tasks),
        "aim": campaign.aim,
        "plain_acts": campaign.plain_acts,
        "dialogues_per_bundle": campaign.bundle_size,
    }


def _of_study(study: Study) -> Json:
    rules, as_trained = study.rules, study.arms[0].run.record.settings.user
    contents = db.session.scalars(sa.select(Task.content).filter_by(campaign_id=study.id))
    return {
        "dialogues": study.dialogues,
        "dialogues_per_worker": study.campaign.bundle_size,
        "questionnaire": bool(study.questions),
        "explore": study.explore,
        "user": "as-trained" if rules.name == as_trained.name else rules.name,
        "list_length": rules.list_length,
        "history": max(1, *(len(content["history"]) for content in contents)),
    } | ({"questions": "\n".join(study.questions)} if study.questions else {})
