"""Simulated dialogues for a tracker to learn from."""

from dataclasses import replace

import numpy as np

from trainer.data.dataset import Dataset, Split
from trainer.language.phrasebook import Phrasebook
from trainer.language.schemas import sample_schemas
from trainer.language.speaker import Speaker
from trainer.language.templates import TemplateSet
from trainer.language.turns import into_dialogues
from trainer.language.typos import mistype
from trainer.trackers.base import Tracker, TrackerData

DEV_DIALOGUES = 1000


def simulated_data(
    tracker: type[Tracker],
    dataset: Dataset,
    templates: TemplateSet,
    held_out: bool,
    typos: float,
    seed: int,
) -> TrackerData:
    """With `held_out`, dev and test templates and aliases stay out of the train dialogues."""
    catalog, rng = dataset.catalog, np.random.default_rng(seed)
    acts, per_value = tracker.TRAINING_MIX
    mix = replace(acts, min_facets=2, max_facets=7)
    count = int(np.clip(per_value * catalog.ontology.n_values, 4000, 1600 * per_value))
    # Half of the targets are drawn evenly, so that rare values are heard often enough.
    popular = rng.choice(dataset.pairs[Split.TRAIN].items, count // 2 + DEV_DIALOGUES)
    train_items = np.concatenate(
        [popular[DEV_DIALOGUES:], rng.integers(catalog.n_items, size=count // 2)]
    )
    books, parts = [], []
    for split, items in [
        (Split.TRAIN, rng.permutation(train_items)),
        (Split.DEV, popular[:DEV_DIALOGUES]),
    ]:
        books.append(Phrasebook(catalog.ontology, templates, split if held_out else None))
        turns = Speaker(books[-1], rng).labelled_turns(sample_schemas(catalog, items, rng, mix))
        parts.append(into_dialogues(mistype(t, typos, rng) if typos else t for t in turns))
    return TrackerData(catalog.ontology, parts[0], parts[1], books[0].aliases, seed)
