"""Aims schemas at the acts, facets and values that have the fewest sentences."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from collector.models.campaigns import Aim
from trainer.data.catalog import Catalog
from trainer.data.dataset import Dataset, Split
from trainer.data.ontology import Indices, Ontology
from trainer.language.schemas import (
    ACTS,
    NOTHING,
    SchemaBatch,
    SchemaMix,
    sample_schemas,
    to_schemas,
)
from trainer.language.turns import Schema, as_list

ROUND, CANDIDATES = 50, 600  # so many dialogues are picked from so many random ones
VALUE_WEIGHT = 0.1  # a new value yields at most an alias; a new act and facet, a template


@dataclass(frozen=True)
class Coverage:
    """How many sentences there are for each act and facet, and for each value."""

    acts: NDArray[np.float64]  # [acts * facets]
    values: NDArray[np.float64]

    @classmethod
    def of(cls, ontology: Ontology, schemas: Iterable[Schema]) -> "Coverage":
        """Facets and values that `ontology` lacks, as an older version's may, are ignored."""
        acts, values = np.zeros((len(ACTS), ontology.n_facets)), np.zeros(ontology.n_values)
        for schema in schemas:
            for name, act in schema.acts.items():
                if name in ontology.facet_index:
                    acts[ACTS.index(act), ontology.facet_index[name]] += 1
            for name, stated in (schema.exclude | schema.inform).items():
                if (value := ontology.value_index.get((name, as_list(stated)[0]))) is not None:
                    values[value] += 1
        return cls(acts.ravel(), values)


def draw_round(
    dataset: Dataset,
    aim: Aim | None,
    mix: SchemaMix,
    coverage: Coverage,
    count: int,
    rng: np.random.Generator,
) -> list[list[Schema]]:
    """The schemas of `count` dialogues, but of no more than `ROUND`."""
    catalog, count = dataset.catalog, min(count, ROUND)
    if aim is Aim.COVERAGE:
        batch = _aimed_dialogues(catalog, coverage, count, mix, rng)
    else:
        items = rng.choice(dataset.pairs[Split.TRAIN].items, count)
        batch = sample_schemas(catalog, items, rng, mix)
    schemas = to_schemas(batch, catalog.ontology, rng)
    starts = [*np.flatnonzero(batch.opens), len(batch)]
    return [schemas[start:stop] for start, stop in itertools.pairwise(starts)]


def _aimed_dialogues(
    catalog: Catalog, coverage: Coverage, count: int, mix: SchemaMix, rng: np.random.Generator
) -> SchemaBatch:
    """Each in turn is the candidate that adds most for its length. Updates `coverage`."""
    # Draw the rare acts often, so that there is one to pick whenever it is needed.
    eager = replace(mix, dontknow=0.3, exclude=mix.exclude and 0.4, change=mix.change and 0.8)
    batch = sample_schemas(catalog, rng.integers(catalog.n_items, size=CANDIDATES), rng, eager)
    turn, place = np.nonzero(batch.facet != NOTHING)
    owner, value = batch.dialogue[turn], batch.value[turn, place]
    cell = batch.act[turn, place] * catalog.ontology.n_facets + batch.facet[turn, place]
    has_value, possible = value != NOTHING, np.unique(cell)
    length = np.bincount(batch.dialogue)

    picked: list[int] = []
    for _ in range(count):
        # Need halves with each sentence that an act and facet has more than the poorest.
        need = (0.5 ** (coverage.acts - coverage.acts[possible].min()).clip(0))[cell]
        need *= 1 + VALUE_WEIGHT * has_value / (1 + coverage.values[value])
        gain = np.bincount(owner, need, CANDIDATES) / length
        gain[picked] = -1
        picked.append(int(gain.argmax()))
        own = owner == picked[-1]
        np.add.at(coverage.acts, cell[own], 1)
        np.add.at(coverage.values, value[own & has_value], 1)
    return _in_order(batch, np.array(picked))


def _in_order(batch: SchemaBatch, dialogues: Indices) -> SchemaBatch:
    return batch[np.concatenate([np.flatnonzero(batch.dialogue == each) for each in dialogues])]
