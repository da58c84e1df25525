"""Items and the facet values that each has."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from trainer.data.ontology import NO, YES, Facet, Indices, Ontology
from trainer.data.spec import DomainSpec, FacetSpec, Kind, labels_by_bounds

UNKNOWN = -1  # in place of a value index, where an item has no value for a facet


@dataclass(frozen=True)
class Catalog:
    ontology: Ontology
    ids: tuple[str, ...]
    titles: tuple[str, ...]
    has: sparse.csr_array  # [items, values]: 1 where the item has the value

    @property
    def n_items(self) -> int:
        return len(self.ids)

    @cached_property
    def item_index(self) -> dict[str, int]:
        return {item: index for index, item in enumerate(self.ids)}

    @cached_property
    def value_counts(self) -> Indices:
        """[items, facets]: how many values each item has for each facet."""
        items, values = self.has.nonzero()
        facets = self.ontology.n_facets
        cells = items.astype(np.int64) * facets + self.ontology.facet_of_value[values]
        return np.bincount(cells, minlength=self.n_items * facets).reshape(-1, facets)

    @cached_property
    def _value_starts(self) -> Indices:
        counts = self.value_counts
        return counts.cumsum().reshape(counts.shape) - counts

    def pick_values(self, items: Indices, facets: Indices, draws: NDArray[np.float64]) -> Indices:
        """One of each item's values for each facet, chosen by a uniform draw, or `UNKNOWN`."""
        starts = self._value_starts[items, facets]
        return self._pick(starts, self.value_counts[items, facets], draws)

    def pick_any_value(self, items: Indices, draws: NDArray[np.float64]) -> Indices:
        """Likewise, from all facets together."""
        starts = self.has.indptr.astype(np.int64)
        return self._pick(starts[items], starts[items + 1] - starts[items], draws).astype(np.int64)

    def _pick(self, starts: Indices, counts: Indices, draws: NDArray[np.float64]) -> Indices:
        places = starts + (draws * counts).astype(np.int64)
        return np.where(counts > 0, self.has.indices.take(places, mode="clip"), UNKNOWN)

    def values_of(self, item: int) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for value in self.has.indices[self.has.indptr[item] : self.has.indptr[item + 1]]:
            facet = self.ontology.facets[self.ontology.facet_of_value[value]]
            found.setdefault(facet.name, []).append(self.ontology.values[value])
        return found


def build_catalog(items: pd.DataFrame, raw: pd.DataFrame, spec: DomainSpec) -> Catalog:
    """Apply `spec` to items (id, title) and their raw values (item, facet, value).

    A facet that is left without values is left out. Raises `ValueError` where they disagree.
    """
    raw = raw.assign(row=pd.Index(items["id"]).get_indexer(pd.Index(raw["item"])))
    by_facet = dict(iter(raw.groupby("facet")))
    facets: list[Facet] = []
    blocks: list[sparse.csr_array] = []
    for name, facet_spec in spec.facets.items():
        if name not in by_facet:
            raise ValueError(f"facets.{name}: the items have no such facet")
        cells = by_facet[name]
        cells = cells.assign(value=_labels(name, facet_spec, cells["value"]))
        cells = cells.drop_duplicates(["row", "value"])
        counts = cells["value"].value_counts()
        common = set(counts.index[counts >= facet_spec.min_items])
        facet = _facet(name, spec.label_of(name), facet_spec, common)
        if strays := stray_aliases(facet_spec, counts.index):
            raise ValueError(f"facets.{name}.aliases: no item has the value {strays[0]!r}")
        if facet.values:
            columns = pd.Index(facet.values).get_indexer(pd.Index(cells["value"]))
            kept = columns >= 0
            entries = np.ones(kept.sum(), np.float32), (cells["row"][kept], columns[kept])
            blocks.append(sparse.csr_array(entries, shape=(len(items), len(facet.values))))
            facets.append(facet)
    if not facets:
        raise ValueError("no facet has a value that enough items share; lower `min_items`")
    has = sparse.csr_array(sparse.hstack(blocks))
    has.sort_indices()
    ontology = Ontology(tuple(facets), spec.item)
    return Catalog(ontology, tuple(items["id"].tolist()), tuple(items["title"].tolist()), has)


def stray_aliases(spec: FacetSpec, values: Iterable[str]) -> list[str]:
    """The keys of `spec.aliases` that name neither one of `values` nor a bin."""
    known = {value.casefold() for value in (*values, *(bin.label for bin in spec.bins))}
    return [value for value in spec.aliases if value.casefold() not in known]


def _labels(name: str, spec: FacetSpec, raw: "pd.Series[str]") -> "pd.Series[str]":
    if spec.kind is Kind.RANGE:
        numbers = pd.to_numeric(raw, errors="coerce")
        if numbers.isna().any():
            raise ValueError(f"facets.{name}: {raw[numbers.isna()].iloc[0]!r} is not a number")
        bounds = np.array([bin.below for bin in spec.bins[:-1]], dtype=float)
        labels = np.array([bin.label for bin in spec.bins])
        return pd.Series(labels[np.searchsorted(bounds, numbers, side="right")], index=raw.index)
    if spec.kind is Kind.YES_NO and not (others := raw[~raw.isin([YES, NO])]).empty:
        raise ValueError(f"facets.{name}: {others.iloc[0]!r} is neither {YES} nor {NO}")
    return raw


def _facet(name: str, label: str, spec: FacetSpec, kept: set[str]) -> Facet:
    bounds = {value: ends for ends, value in labels_by_bounds(spec.bins).items()}
    values = tuple(value for value in bounds if value in kept) or tuple(sorted(kept))
    aliases = {value.casefold(): phrases for value, phrases in spec.aliases.items()}
    return Facet(
        name=name,
        label=label,
        kind=spec.kind,
        values=values,
        questions=spec.questions,
        phrasings=spec.phrasings,
        unit=spec.unit,
        ask_people=spec.ask_people,
        bounds=tuple(bounds[value] for value in values) if bounds else (),
        aliases={
            value: aliases[value.casefold()] for value in values if value.casefold() in aliases
        },
    )
