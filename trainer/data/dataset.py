"""A stored dataset: a catalog and split ratings."""

import shutil
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel

from trainer.common import storage
from trainer.data.catalog import Catalog, build_catalog
from trainer.data.ontology import Indices
from trainer.data.spec import read_spec
from trainer.errors import reading

KIND = "dataset"
SPEC, ABOUT = "facets.toml", "about.json"
ITEMS, VALUES, RATINGS = "items.parquet", "values.parquet", "ratings.parquet"


class Split(StrEnum):
    TRAIN = "train"
    DEV = "dev"
    TEST = "test"


class About(BaseModel):
    source: str  # where the data came from, and whose it is
    synthetic: bool = False
    left_out: dict[str, int] = {}  # why rows were not used -> how many


@dataclass(frozen=True)
class Pairs:
    """User-item pairs, as indices into a dataset's users and its catalog."""

    users: Indices
    items: Indices
    ratings: NDArray[np.float32]  # NaN where the source has no rating

    def __len__(self) -> int:
        return len(self.users)

    def __getitem__(self, rows: NDArray[Any] | slice) -> "Pairs":
        return Pairs(self.users[rows], self.items[rows], self.ratings[rows])

    @property
    def has_ratings(self) -> bool:
        """Whether ratings tell pairs apart, or the pairs only record that something was chosen."""
        return len(np.unique(self.ratings[~np.isnan(self.ratings)])) > 1

    def are_liked(self, min_rating: float) -> NDArray[np.bool_]:
        """A pair without a rating counts as liked."""
        return ~(self.ratings < min_rating)

    def rated_at_least(self, rating: float) -> "Pairs":
        return self[self.are_liked(rating)]


@dataclass(frozen=True)
class Dataset:
    folder: Path
    fingerprint: str
    about: About
    catalog: Catalog
    user_ids: tuple[str, ...]
    pairs: dict[Split, Pairs]

    @property
    def n_users(self) -> int:
        return len(self.user_ids)

    @cached_property
    def user_index(self) -> dict[str, int]:
        return {user: index for index, user in enumerate(self.user_ids)}

    def copy_to(self, folder: Path) -> None:
        with storage.writing_folder(folder, KIND) as draft:
            for name in (SPEC, ABOUT, ITEMS, VALUES, RATINGS):
                shutil.copyfile(self.folder / name, draft / name)

    def is_like(self, other: "Dataset") -> bool:
        """Whether the two are one catalog, perhaps edited: most of the smaller is in the larger."""
        fewer, more = sorted((self._facts(), other._facts()), key=len)
        return bool(np.isin(fewer, more).mean() > 0.5)

    def _facts(self) -> NDArray[Any]:
        """A hash for each value of each item, with its title, since many catalogs count from 1."""
        items, raw = (pd.read_parquet(self.folder / name) for name in (ITEMS, VALUES))
        facts = raw.merge(items, left_on="item", right_on="id")[["id", "title", "facet", "value"]]
        return pd.util.hash_pandas_object(facts, index=False).to_numpy()

    def describe(self) -> dict[str, Any]:
        ratings = sum(map(len, self.pairs.values()))
        facets = self.catalog.ontology.facets
        coverage = (self.catalog.value_counts > 0).mean(axis=0).tolist()
        return {
            "users": self.n_users,
            "items": self.catalog.n_items,
            "ratings": ratings,
            "density": ratings / (self.n_users * self.catalog.n_items),
            "facets": {facet.name: len(facet.values) for facet in facets},
            "coverage": {facet.name: share for facet, share in zip(facets, coverage, strict=True)},
            "splits": {str(split): len(pairs) for split, pairs in self.pairs.items()},
            "fingerprint": self.fingerprint,
            **self.about.model_dump(),
        }


def load_dataset(folder: Path | str) -> Dataset:
    folder = Path(folder)
    storage.open_folder(folder, KIND, editable=[SPEC])
    with reading(folder):
        items, raw, ratings = (pd.read_parquet(folder / name) for name in (ITEMS, VALUES, RATINGS))
    spec = read_spec(folder / SPEC)
    with reading(folder / SPEC):
        catalog = build_catalog(items, raw, spec)
    users, rated = ratings["user"].cat, ratings["item"].cat
    pairs = Pairs(
        users.codes.to_numpy().astype(np.int64),
        pd.Index(items["id"]).get_indexer(rated.categories)[rated.codes],
        ratings["rating"].to_numpy(np.float32),
    )
    return Dataset(
        folder=folder,
        fingerprint=storage.fingerprint(folder / name for name in (SPEC, ITEMS, VALUES, RATINGS)),
        about=About.model_validate_json((folder / ABOUT).read_bytes()),
        catalog=catalog,
        user_ids=tuple(users.categories.tolist()),
        pairs={split: pairs[(ratings["split"] == split.value).to_numpy()] for split in Split},
    )
