"""Looks into a stored dataset, and makes a new version of it with one facet edited."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import sqlalchemy as sa
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from collector import library
from collector.database import db
from collector.errors import Refused
from collector.models.library import StoredDataset
from trainer.data.binning import make_bins
from trainer.data.dataset import SPEC, VALUES, Dataset, load_dataset
from trainer.data.ontology import Facet
from trainer.data.spec import Bin, DomainSpec, FacetSpec, Kind, read_spec, write_spec
from trainer.errors import InputError, reading


@dataclass(frozen=True)
class Histogram:
    facet: Facet
    counts: list[tuple[str, int]]  # items for each value: bins in order, or the commonest first
    coverage: float  # the share of items that have a value


class FacetEdit(BaseModel):
    """A facet as its form holds it, with one entry on each line."""

    model_config = ConfigDict(str_strip_whitespace=True)

    label: str = Field(min_length=1, max_length=80, description="What it is called in a sentence.")
    questions: str = Field(
        "", description="How the agent asks for it, one on each line. Empty gives a plain question."
    )
    phrasings: str = Field(
        "", description="How a value follows the item's name, such as: directed by {value}"
    )
    bounds: str = Field(
        "", description="The number at which each further bin starts. Empty chooses even bins."
    )
    bin_names: str = Field(
        "", description="One more than the bounds. Left as they are, they follow new bounds."
    )
    min_items: int = Field(1, ge=1, description="Values that fewer items have are dropped.")
    ask_people: bool = Field(False, description="If not, a chat understands it but never asks.")
    leave_out: bool = Field(False, description="The new version will not have this facet.")


def versions_of(stored: StoredDataset) -> list[StoredDataset]:
    """The newest first."""
    same = sa.select(StoredDataset).filter_by(name=stored.name)
    return list(db.session.scalars(same.order_by(StoredDataset.added_at.desc())))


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


def unedited(dataset: Dataset, facet: Facet) -> FacetEdit:
    spec = read_spec(dataset.folder / SPEC).facets[facet.name]
    return FacetEdit(
        label=facet.label,
        questions="\n".join(spec.questions),
        phrasings="\n".join(spec.phrasings),
        bounds="\n".join(f"{each.below:.15g}" for each in spec.bins[:-1]),
        bin_names="\n".join(each.label for each in spec.bins),
        min_items=spec.min_items,
        ask_people=spec.ask_people,
    )


def revise(stored: StoredDataset, facet: Facet, edit: FacetEdit) -> StoredDataset:
    """The version that has this edit. `stored` stays as it is, and so does all that uses it."""
    dataset = library.open_dataset(stored)
    spec = read_spec(dataset.folder / SPEC)
    facets, before = dict(spec.facets), spec.facets[facet.name]
    notes = f"{'Left out' if edit.leave_out else 'Edited'} {facet.label}."
    with reading(facet.label):
        if edit.leave_out:
            del facets[facet.name]
        else:
            facets[facet.name] = after = _edited(dataset, facet, before, edit)
            if after == before:
                return stored
            kept = after.aliases.values()
            if lost := [label for label, said in before.aliases.items() if said not in kept]:
                notes += f" The aliases of these former bins were dropped: {', '.join(lost)}."
        revised = DomainSpec(item=spec.item, facets=facets)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "dataset")
        dataset.copy_to(folder)
        write_spec(revised, folder / SPEC)
        try:
            left = load_dataset(folder).catalog.ontology.facet_index
            if not (edit.leave_out or facet.name in left):
                raise Refused("No value has that many items, so none would be left.")
            return library.add_dataset(folder, stored.name, notes)
        except InputError as error:
            raise Refused(str(error).removeprefix(f"{folder / SPEC}: ")) from error


def _edited(dataset: Dataset, facet: Facet, spec: FacetSpec, edit: FacetEdit) -> FacetSpec:
    changes = edit.model_dump(include={"min_items", "ask_people"}) | {
        "label": spec.label if edit.label == facet.label else edit.label,
        "questions": _lines(edit.questions),
        "phrasings": _lines(edit.phrasings),
    }
    if spec.kind is Kind.RANGE:
        changes["bins"] = bins = _bins(numbers_of(dataset, facet.name), spec, edit)
        changes["aliases"] = _aliases(spec, bins)
    return FacetSpec.model_validate(spec.model_dump() | changes)


def _bins(numbers: NDArray[np.float64], spec: FacetSpec, edit: FacetEdit) -> tuple[Bin, ...]:
    bounds, names = list(map(_number, _lines(edit.bounds))), _lines(edit.bin_names)
    bins = spec.bins
    if bounds != [each.below for each in bins[:-1]] or not names:
        bins = make_bins(numbers, spec.unit, bounds)
    if names in ([], [each.label for each in spec.bins]):
        return bins
    if len(names) != len(bins):
        raise ValueError(f"there are {len(bins)} bins, but {len(names)} names")
    return tuple(Bin(label=name, below=each.below) for name, each in zip(names, bins, strict=True))


def _aliases(spec: FacetSpec, bins: tuple[Bin, ...]) -> dict[str, tuple[str, ...]]:
    """An alias stays with a bin that holds the same numbers, whatever it is now called."""

    def by_ends(bins: tuple[Bin, ...]) -> dict[tuple[float | None, float | None], str]:
        lows = [None, *(each.below for each in bins[:-1])]
        return {(low, each.below): each.label for low, each in zip(lows, bins, strict=True)}

    said = {value.casefold(): phrases for value, phrases in spec.aliases.items()}
    now = by_ends(bins)
    return {
        now[ends]: said[label.casefold()]
        for ends, label in by_ends(spec.bins).items()
        if ends in now and label.casefold() in said
    }


def _number(line: str) -> float:
    if not re.fullmatch(r"-?[0-9]*\.?[0-9]+(e[+-]?[0-9]{1,2})?", line):
        raise ValueError(f"{line!r} is not a bound; write one number, such as 1250.5")
    return float(line)


def _lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.splitlines())))
