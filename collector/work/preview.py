"""Draws tasks for a researcher to look at, about any facet of a campaign's dataset."""

from dataclasses import replace

import numpy as np

from collector.core.database import Json
from collector.core.errors import Refused
from collector.library import open_dataset
from collector.models.campaigns import Campaign
from collector.sentences.prompts import prompt_for, schema_mix
from collector.sentences.voice import starter_speaker
from collector.work.campaigns import collection_of
from trainer.data.catalog import Catalog
from trainer.data.ontology import Indices
from trainer.language.schemas import sample_schemas

DIALOGUES, TURNS = 50, 200  # to choose from


def items_with(catalog: Catalog, facet: str | None) -> tuple[Indices, Indices]:
    """The items that have a value for `facet`, or for any; and the facets meant."""
    index = catalog.ontology.facet_index
    if facet and facet not in index:
        raise Refused(f"This campaign's version of the dataset has no facet {facet!r}.")
    wanted = np.array([index[facet]] if facet else list(index.values()))
    items = np.flatnonzero(catalog.value_counts[:, wanted].sum(axis=1))
    if not len(items):
        raise Refused(f"No item has a value for {facet!r}, so no task shows one.")
    return items, wanted


def draw_turn(campaign: Campaign, facet: str | None, number: int) -> Json:
    """A prompt with a sentence for it. Each number gives another, until they come round again."""
    catalog, rng = open_dataset(campaign.dataset).catalog, np.random.default_rng(campaign.id)
    (items, wanted), every = items_with(catalog, facet), catalog.ontology.n_facets
    mix = replace(schema_mix(collection_of(campaign)), min_facets=every, max_facets=every)
    batch = sample_schemas(catalog, rng.choice(items, DIALOGUES), rng, mix)
    about = np.isin(batch.facet, wanted).any(axis=1)
    chosen = batch[rng.permutation(np.flatnonzero(about))[:TURNS]]
    distinct: dict[str, Json] = {}
    for turn in starter_speaker(catalog.ontology, rng).labelled_turns(chosen):
        prompt = prompt_for(turn, catalog.ontology)
        distinct.setdefault(repr(prompt), {**prompt, "text": turn.text})
    return list(distinct.values())[number % len(distinct)]
