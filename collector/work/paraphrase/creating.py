"""Creates a collection: a paraphrase campaign, and the validation campaign that follows it."""

import numpy as np

from collector import library
from collector.core.database import Json, encoded
from collector.models.campaigns import Aim, Campaign
from collector.models.library import StoredDataset
from collector.sentences.prompts import Question, prompt_for, schema_mix
from collector.work.paraphrase.planning import draw_dialogues
from collector.work.paraphrase.settings import CollectionSettings
from collector.work.validation.creating import ValidatedDraft
from trainer.data.catalog import Catalog
from trainer.language.schemas import SchemaMix, sample_schemas
from trainer.language.speaker import Speaker
from trainer.language.turns import Act

DIALOGUES_TO_DRAW_FROM = 60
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


def briefing(catalog: Catalog, speaker: Speaker, mix: SchemaMix, rng: np.random.Generator) -> Json:
    items = rng.integers(catalog.n_items, size=DIALOGUES_TO_DRAW_FROM)
    by_shape: dict[tuple[Act, ...], list[Question]] = {}
    for turn in speaker.labelled_turns(sample_schemas(catalog, items, rng, mix)):
        question = Question(**prompt_for(turn, catalog.ontology), text=turn.text)
        by_shape.setdefault(tuple(turn.acts.values()), []).append(question)
    for questions in by_shape.values():
        questions.sort(key=_teaches_little)
    one, two = (Act.INFORM,), (Act.INFORM, Act.INFORM)
    examples, practice = [one, (Act.DONTKNOW,), (Act.EXCLUDE,)], [one, two]
    return {
        "item": catalog.ontology.item,
        "examples": [by_shape[shape][0] for shape in examples if shape in by_shape],
        "practice": [by_shape[shape][:2][-1] for shape in practice if shape in by_shape],
    }


def _teaches_little(question: Question) -> tuple[bool, bool]:
    """A bare value would teach the wrong habit, and a yes or no shows no value at all."""
    return len(question["text"].split()) < 5, not all(cue["markable"] for cue in question["cues"])
