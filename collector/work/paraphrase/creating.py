"""Creates a collection: a paraphrase campaign, and the validation campaign that follows it."""

from collector import library
from collector.core.database import encoded
from collector.models.campaigns import Aim, Campaign
from collector.models.library import StoredDataset
from collector.sentences.prompts import schema_mix
from collector.work.paraphrase.briefing import briefing
from collector.work.paraphrase.planning import draw_dialogues
from collector.work.paraphrase.settings import CollectionSettings
from collector.work.validation.creating import ValidatedDraft

NAME = "paraphrase"


def create_collection(settings: CollectionSettings, replaced: Campaign | None = None) -> Campaign:
    """Both campaigns, as drafts with their tasks. Returns the paraphrase campaign."""
    draft = ValidatedDraft(settings, library.find(StoredDataset, settings.dataset))
    campaign = Campaign(
        **draft.shared,
        kind=NAME,
        bundle_size=settings.dialogues_per_bundle,
        aim=Aim(settings.aim),
        plain_acts=settings.plain_acts,
    )
    campaign.briefing = briefing(draft.catalog, draft.speaker, schema_mix(campaign), draft.rng)
    dialogues = draw_dialogues(campaign, settings.dialogues, draft.rng)
    draft.store(campaign, [{"content": encoded(content)} for content in dialogues], replaced)
    return campaign
