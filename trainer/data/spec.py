"""`facets.toml`: everything about a domain that a user may edit."""

import itertools
import re
import tomllib
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Self

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, model_validator
from tomlkit.items import InlineTable

from trainer.common.documents import name_key, read_text, spelling_key
from trainer.errors import reading

CALENDAR_YEAR = "year"  # the unit of a facet whose numbers are dates

HEADER = """\
The facets of this dataset. Edits apply the next time that the dataset is opened.

  kind       category, categories (several an item), range or yes-no
  label      what the facet is called in a sentence
  questions  how the agent asks for it
  phrasings  how a value follows the item's name: a movie "directed by {value}"
  min_items  values that fewer items have are dropped
  bins       for a range, in rising order: each holds the numbers below its bound
  unit       for a range: the word after a number, or "year" for calendar years
  aliases    other ways to say a value
  ask_people false if few people have a view: a free chat then understands it, but never asks

Delete a facet's section to leave the facet out."""


class Kind(StrEnum):
    CATEGORY = "category"
    CATEGORIES = "categories"
    RANGE = "range"
    YES_NO = "yes-no"

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        """`Range` and `yes/no` name kinds too."""
        return {name_key(kind): kind for kind in cls}.get(name_key(str(value)))


class Strict(BaseModel):
    """Settings in which a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Bin(Strict):
    label: str = Field(min_length=1)
    below: float | None = Field(default=None, allow_inf_nan=False)  # the last bin has no bound


Bounds = tuple[float | None, float | None]  # low <= x < high, with None at an open end


def labels_by_bounds(bins: Sequence[Bin]) -> dict[Bounds, str]:
    edges = itertools.pairwise([None, *(each.below for each in bins)])
    return {bounds: each.label for bounds, each in zip(edges, bins, strict=True)}


class FacetSpec(Strict):
    kind: Kind
    label: str = ""
    questions: tuple[str, ...] = ()
    phrasings: tuple[str, ...] = ()
    min_items: int = Field(default=1, ge=1)
    unit: str = ""
    bins: tuple[Bin, ...] = ()
    aliases: dict[str, tuple[str, ...]] = {}
    ask_people: bool = True

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.kind is Kind.RANGE) != bool(self.bins):
            raise ValueError("a range needs bins, and only a range has them")
        bounds = [bin.below for bin in self.bins[:-1] if bin.below is not None]
        if self.bins and (self.bins[-1].below is not None or len(bounds) < len(self.bins) - 1):
            raise ValueError("every bin but the last needs `below`, and the last has none")
        if any(low >= high for low, high in itertools.pairwise(bounds)):
            raise ValueError("the bins' bounds must rise")
        if len({bin.label for bin in self.bins}) < len(self.bins):
            raise ValueError("two bins have the same label")
        if any(phrasing.count("{value}") != 1 for phrasing in self.phrasings):
            raise ValueError("each phrasing needs {value} exactly once")
        return self


class DomainSpec(Strict):
    item: str = "item"  # what one item is called in a sentence
    facets: dict[str, FacetSpec] = Field(min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        owners: dict[str, str] = {}
        for name in self.facets:
            owner = owners.setdefault(placeholder_name(name), name)
            if owner != name:
                raise ValueError(f"the facet names {owner!r} and {name!r} are too alike")
        return self

    def label_of(self, facet: str) -> str:
        return self.facets[facet].label or facet.replace("_", " ")

    def sharing_label(self, facet: str) -> list[str]:
        """The other facets that a sentence could not tell from this one."""
        key = spelling_key(self.label_of(facet))
        alike = (name for name in self.facets if spelling_key(self.label_of(name)) == key)
        return [name for name in alike if name != facet]

    def check_labels(self, *facets: str) -> None:
        """Of these facets, or of all. Opening checks none, as a stored dataset may have a pair."""
        for name in facets or self.facets:
            if others := self.sharing_label(name):
                raise ValueError(
                    f"the facets {name!r} and {others[0]!r} would both be called "
                    f"{self.label_of(name)!r}; give each a label of its own"
                )


def placeholder_name(facet: str) -> str:
    """The word that stands for a facet's value in a template: `price range` -> `PRICE_RANGE`."""
    return re.sub(r"\W+", "_", facet).upper()


def read_spec(path: Path) -> DomainSpec:
    with reading(path):
        return DomainSpec.model_validate(tomllib.loads(read_text(path)))


def write_spec(spec: DomainSpec, path: Path) -> None:
    document = tomlkit.document()
    for line in HEADER.splitlines():
        document.add(tomlkit.comment(line))
    document.add(tomlkit.nl())
    content = spec.model_dump(mode="json", exclude_defaults=True)
    for facet in content["facets"].values():
        for key in facet.keys() & {"bins", "questions", "phrasings"}:
            entries = tomlkit.array()
            entries.extend(map(_inline, facet[key]) if key == "bins" else facet[key])
            facet[key] = entries.multiline(True)
    document.update({"item": spec.item, **content})
    path.write_text(tomlkit.dumps(document), encoding="utf-8")


def _inline(bin: dict[str, object]) -> InlineTable:
    table = tomlkit.inline_table()
    table.update(bin)
    return table
