"""Creates a collection: a paraphrase campaign, and the validation campaign that follows it."""

import numpy as np
import sqlalchemy as sa

from collector import library
from collector.database import db
from collector.errors import Refused
from collector.harvest import stored_templates
from collector.models.campaigns import Aim, Campaign, Kind, Rule
from collector.models.library import StoredDataset
from collector.models.tasks import Task
from collector.quality.gold import make_gold
from collector.settings import CollectionSettings
from collector.tasks import briefing, planning
from trainer.language.phrasebook import Phrasebook
from trainer.language.speaker import Speaker
from trainer.language.templates import TemplateSet

GOLD_QUESTIONS = 200


def create_collection(settings: CollectionSettings) -> Campaign:
    """Both campaigns, as drafts with their tasks. Returns the paraphrase campaign."""
    stored = library.find(StoredDataset, settings.dataset)
    catalog = library.open_dataset(stored).catalog
    rng = np.random.default_rng(settings.seed)
    # Gold that is worded as workers write is harder to tell from real tasks.
    collected = TemplateSet(templates=stored_templates(stored.id, settings.rehearsal))
    speaker = Speaker(Phrasebook(catalog.ontology, collected, None), rng)
    gold = make_gold(catalog, speaker, briefing.BRIEFING_QUESTIONS + GOLD_QUESTIONS, rng)
    if not gold:
        raise Refused(f"{stored.name}: no facet has two values, so there is nothing to ask about.")

    shared = settings.model_dump(
        include={"name", "rehearsal", "lease_minutes", "contact", "consent"}
    )
    validation = Campaign(
        **shared,
        kind=Kind.VALIDATION,
        dataset=stored,
        bundle_size=settings.votes_per_bundle,
        rule=Rule(settings.rule),
        gold_per_bundle=settings.gold_per_bundle,
        briefing=briefing.validation_briefing(catalog, gold),
    )
    campaign = Campaign(
        **shared,
        kind=Kind.PARAPHRASE,
        dataset=stored,
        bundle_size=settings.dialogues_per_bundle,
        aim=Aim(settings.aim),
        plain_acts=settings.plain_acts,
    )
    mix = planning.schema_mix(campaign)
    campaign.briefing = briefing.paraphrase_briefing(catalog, speaker, mix, rng)
    # Drawn before anything is written, since workers wait while this transaction writes.
    dialogues = list(planning.draw_dialogues(campaign, settings.dialogues, rng))

    db.session.add(campaign)
    db.session.flush()
    campaign.validation = validation
    db.session.flush()
    tasks = [
        {"campaign_id": campaign.id, "content": content, "open_slots": 1, "gold": None}
        for content in dialogues
    ] + [
        {"campaign_id": validation.id, "content": q.question, "open_slots": 0, "gold": q.complete}
        for q in gold[briefing.BRIEFING_QUESTIONS :]
    ]
    db.session.connection().execute(sa.insert(Task), tasks)
    return campaign


def find_campaign(campaign_id: int) -> Campaign:
    campaign = db.session.get(Campaign, campaign_id)
    if campaign is None:
        raise Refused(f"There is no campaign {campaign_id}; `campaign list` shows them all.")
    return campaign


def collections() -> list[Campaign]:
    """Each collection's paraphrase campaign, the newest first."""
    writing = sa.select(Campaign).filter_by(kind=Kind.PARAPHRASE).order_by(Campaign.id.desc())
    return list(db.session.scalars(writing))


def collection_of(campaign: Campaign) -> Campaign:
    """The campaign whose sentences `campaign` writes or validates."""
    return db.session.scalar(sa.select(Campaign).filter_by(validation_id=campaign.id)) or campaign
