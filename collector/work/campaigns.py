"""Creates a collection: a paraphrase campaign, and the validation campaign that follows it."""

import numpy as np
import sqlalchemy as sa

from collector import library
from collector.core.database import Json, db, encoded
from collector.core.errors import Refused
from collector.models.campaigns import Aim, Campaign, Kind, Rule
from collector.models.library import StoredDataset
from collector.models.tasks import Task
from collector.work import deleting
from collector.work.paraphrase import briefing, planning
from collector.work.settings import CampaignSettings, CollectionSettings
from collector.work.validation.gold import make_gold
from trainer.data.catalog import Catalog
from trainer.language.phrasebook import Phrasebook
from trainer.language.speaker import Speaker
from trainer.language.templates import TemplateSet

GOLD_QUESTIONS = 200


def starter_speaker(catalog: Catalog, rng: np.random.Generator) -> Speaker:
    """Starters only: a worker's words in gold or practice would outlive their erasure."""
    return Speaker(Phrasebook(catalog.ontology, TemplateSet(templates=()), None), rng)


class Draft:
    """A campaign in the making, with the validation campaign that follows it.

    Nothing is written before `store`, since workers wait while a transaction writes.
    """

    def __init__(self, settings: CampaignSettings, dataset: StoredDataset) -> None:
        self.settings, self.catalog = settings, library.open_dataset(dataset).catalog
        self.rng = np.random.default_rng(settings.seed)
        self.speaker = starter_speaker(self.catalog, self.rng)
        count = briefing.BRIEFING_QUESTIONS + GOLD_QUESTIONS
        self.gold = make_gold(self.catalog, self.speaker, count, self.rng)
        if not self.gold:
            raise Refused(
                f"{dataset.name}: no facet has two values, so there is nothing to ask about."
            )
        self.shared = {"dataset": dataset} | settings.model_dump(
            include={"name", "rehearsal", "lease_minutes", "contact", "consent"}
        )

    def store(self, campaign: Campaign, tasks: list[Json], replaced: Campaign | None) -> None:
        """`tasks` holds the columns of each, which one worker is to do."""
        validation = Campaign(
            **self.shared,
            kind=Kind.VALIDATION,
            bundle_size=self.settings.votes_per_bundle,
            rule=Rule(self.settings.rule),
            gold_per_bundle=self.settings.gold_per_bundle,
            briefing=briefing.validation_briefing(self.catalog, self.gold),
        )
        campaign.settings = self.settings.model_dump(mode="json")
        if replaced:
            campaign.id, validation.id = (part.id for part in replaced.parts)
            deleting.clear_for_edit(replaced)
        db.session.add(campaign)
        db.session.flush()
        campaign.validation = validation
        db.session.flush()
        own = [task | {"campaign_id": campaign.id, "open_slots": 1} for task in tasks]
        gold = [
            {
                "campaign_id": validation.id,
                "content": q.question,
                "open_slots": 0,
                "gold": q.complete,
            }
            for q in self.gold[briefing.BRIEFING_QUESTIONS :]
        ]
        for rows in filter(None, (own, gold)):
            db.session.connection().execute(sa.insert(Task), rows)


def create_collection(settings: CollectionSettings, replaced: Campaign | None = None) -> Campaign:
    """Both campaigns, as drafts with their tasks. Returns the paraphrase campaign."""
    draft = Draft(settings, library.find(StoredDataset, settings.dataset))
    campaign = Campaign(
        **draft.shared,
        kind=Kind.PARAPHRASE,
        bundle_size=settings.dialogues_per_bundle,
        aim=Aim(settings.aim),
        plain_acts=settings.plain_acts,
    )
    mix = planning.schema_mix(campaign)
    campaign.briefing = briefing.paraphrase_briefing(draft.catalog, draft.speaker, mix, draft.rng)
    dialogues = planning.draw_dialogues(campaign, settings.dialogues, draft.rng)
    draft.store(campaign, [{"content": encoded(content)} for content in dialogues], replaced)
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
