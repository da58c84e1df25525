"""Facets and their values: all that language needs to know of a domain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from trainer.data.spec import Bounds, Kind

Indices = NDArray[np.int64]
YES, NO = "yes", "no"


@dataclass(frozen=True)
class Facet:
    name: str
    label: str
    kind: Kind
    values: tuple[str, ...]
    questions: tuple[str, ...] = ()
    phrasings: tuple[str, ...] = ()
    unit: str = ""
    bounds: tuple[Bounds, ...] = ()  # for a range: each value's numbers
    aliases: dict[str, tuple[str, ...]] = field(default_factory=dict)
    ask_people: bool = True


@dataclass(frozen=True)
class Ontology:
    """The owner of value indices: all facets' values laid end to end, facet by facet."""

    facets: tuple[Facet, ...]
    item: str = "item"

    @classmethod
    def from_values(cls, values: Mapping[str, Sequence[str]]) -> "Ontology":
        """Plain categories, for labelled turns that come without a catalog."""
        return cls(
            tuple(
                Facet(name, name.replace("_", " "), Kind.CATEGORY, tuple(dict.fromkeys(names)))
                for name, names in values.items()
            )
        )

    @property
    def n_facets(self) -> int:
        return len(self.facets)

    @property
    def n_values(self) -> int:
        return len(self.values)

    @property
    def is_readable(self) -> bool:
        """False where every value is a bare id, which nobody could talk about."""
        return any(facet.bounds or not all(map(str.isdigit, facet.values)) for facet in self.facets)

    @cached_property
    def values(self) -> tuple[str, ...]:
        return tuple(value for facet in self.facets for value in facet.values)

    @cached_property
    def offsets(self) -> Indices:
        """Facet f owns the value indices from `offsets[f]` up to `offsets[f + 1]`."""
        return np.cumsum([0, *(len(facet.values) for facet in self.facets)])

    @cached_property
    def facet_of_value(self) -> Indices:
        return np.repeat(np.arange(self.n_facets), np.diff(self.offsets))

    @cached_property
    def facet_index(self) -> dict[str, int]:
        return {facet.name: index for index, facet in enumerate(self.facets)}

    @cached_property
    def value_index(self) -> dict[tuple[str, str], int]:
        pairs = ((facet.name, value) for facet in self.facets for value in facet.values)
        return {pair: index for index, pair in enumerate(pairs)}

    def facet(self, name: str) -> Facet:
        return self.facets[self.facet_index[name]]
