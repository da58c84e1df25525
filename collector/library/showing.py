"""What a dataset's pages show of its facets."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from trainer.data.dataset import VALUES, Dataset
from trainer.data.ontology import Facet
from trainer.data.spec import Kind


@dataclass(frozen=True)
class Histogram:
    facet: Facet
    counts: list[tuple[str, int]]  # items for each value: bins in order, or the commonest first
    coverage: float  # the share of items that have a value


def histograms(dataset: Dataset) -> list[Histogram]:
    catalog, found = dataset.catalog, []
    per_value = np.bincount(catalog.has.indices, minlength=catalog.ontology.n_values)
    per_facet = np.split(per_value, catalog.ontology.offsets[1:-1])
    coverage = (catalog.value_counts > 0).mean(axis=0).tolist()
    for facet, items, share in zip(catalog.ontology.facets, per_facet, coverage, strict=True):
        counts = list(zip(facet.values, items.tolist(), strict=True))
        if facet.kind is not Kind.RANGE:
            counts.sort(key=lambda pair: -pair[1])
        found.append(Histogram(facet, counts, share))
    return found


def numbers_of(dataset: Dataset, facet: str) -> NDArray[np.float64]:
    """A range facet's values, before they are put in bins."""
    raw = pd.read_parquet(dataset.folder / VALUES, filters=[("facet", "==", facet)])
    return pd.to_numeric(raw["value"]).to_numpy(np.float64)
