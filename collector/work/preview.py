"""Draws a task of a campaign's kind for a researcher to look at, about any facet of its dataset."""

from dataclasses import replace

import numpy as np

from collector.core.database import Json
from collector.core.errors import Refused
from collector.library import open_dataset
from collector.models.campaigns import Campaign, Kind
from collector.sentences.prompts import prompt_for
from collector.work.campaigns import collection_of, starter_speaker
from collector.work.paraphrase.planning import schema_mix
from collector.work.study.settings import StudySettings
from collector.work.study.targets import draw_targets, shown_of
from trainer.data.dataset import Dataset, Split
from trainer.data.ontology import Indices
from trainer.language.schemas import sample_schemas

DIALOGUES, TURNS = 50, 200  # to choose from


def example(campaign: Campaign, facet: str | None, number: int) -> Json:
    """The `prompt` of its page. Each number gives another task, until they come round again."""
    dataset, rng = open_dataset(campaign.dataset), np.random.default_rng(campaign.id)
    index = dataset.catalog.ontology.facet_index
    if facet and facet not in index:
        raise Refused(f"This campaign's version of the dataset has no facet {facet!r}.")
    wanted = np.array([index[facet]] if facet else list(index.values()))
    items = np.flatnonzero(dataset.catalog.value_counts[:, wanted].sum(axis=1))
    if not len(items):
        raise Refused(f"No item has a value for {facet!r}, so no task shows one.")
    if campaign.kind is Kind.STUDY:
        return _target(campaign, dataset, items, number, rng)
    turns = _turns(campaign, dataset, items, wanted, rng)
    return turns[number % len(turns)]


def _turns(
    campaign: Campaign, dataset: Dataset, items: Indices, wanted: Indices, rng: np.random.Generator
) -> list[Json]:
    catalog, every = dataset.catalog, dataset.catalog.ontology.n_facets
    mix = replace(schema_mix(collection_of(campaign)), min_facets=every, max_facets=every)
    batch = sample_schemas(catalog, rng.choice(items, DIALOGUES), rng, mix)
    about = np.isin(batch.facet, wanted).any(axis=1)
    chosen = batch[rng.permutation(np.flatnonzero(about))[:TURNS]]
    distinct: dict[str, Json] = {}
    for turn in starter_speaker(catalog, rng).labelled_turns(chosen):
        prompt = prompt_for(turn, catalog.ontology)
        distinct.setdefault(repr(prompt), {**prompt, "text": turn.text})
    return list(distinct.values())


def _target(
    campaign: Campaign, dataset: Dataset, items: Indices, number: int, rng: np.random.Generator
) -> Json:
    """A training pair, so that a preview gives away no target of the study."""
    train = dataset.pairs[Split.TRAIN]
    pairs = train[np.isin(train.items, items)]
    if not len(pairs):
        raise Refused("No rated item has a value for that facet, so no task shows one.")
    history = (campaign.settings or {}).get(
        "history", StudySettings.model_fields["history"].default
    )
    pair = pairs[rng.permutation(len(pairs))[[number % len(pairs)]]]
    return shown_of(next(draw_targets(dataset, pair, 1, history, rng)))
