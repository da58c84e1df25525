"""What every import does once its reader has made tables: filter, split and store."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from trainer import limits
from trainer.common import storage
from trainer.common.documents import name_key
from trainer.data import dataset
from trainer.data.catalog import Catalog, build_catalog, stray_aliases
from trainer.data.dataset import About, Dataset, Split
from trainer.data.spec import DomainSpec, write_spec
from trainer.errors import InputError, reading

HELD_OUT_SHARE = 0.1  # of the ratings, for each of dev and test


@dataclass(frozen=True)
class Source:
    """A reader's result. Ids and values are text; a range's values are numbers as text."""

    items: pd.DataFrame  # id (unique), title
    values: pd.DataFrame  # item, facet, value: a row for each value that an item has
    ratings: pd.DataFrame  # user, item, rating (NaN if none), and `split` where it is fixed
    spec: DomainSpec
    about: About


def import_source(source: Source, out: Path | str, min_ratings: int = 0, seed: int = 0) -> Dataset:
    """Store `source` as a dataset, keeping users and items with at least `min_ratings`."""
    out = Path(out)
    ratings, left_out = _usable_ratings(source, min_ratings)
    items = source.items[["id", "title"]]
    if min_ratings:
        items = items[items["id"].isin(ratings["item"].cat.categories)]
        left_out[f"items with fewer than {min_ratings} ratings"] += len(source.items) - len(items)
    values = source.values.loc[source.values["item"].isin(items["id"]), ["item", "facet", "value"]]
    spec = _with_full_labels(_fitted_spec(source.spec, values))
    with reading(source.about.source):
        spec.check_labels()
        _check_limits(build_catalog(items, values, spec))  # refuses what could not be opened too
    if "split" not in ratings:
        ratings = ratings.assign(split=_random_splits(len(ratings), seed))
    about = source.about.model_copy(update={"left_out": dict(+left_out)})
    with storage.writing_folder(out, dataset.KIND) as draft:
        items.to_parquet(draft / dataset.ITEMS, index=False)
        values.to_parquet(draft / dataset.VALUES, index=False)
        ratings[["user", "item", "rating", "split"]].to_parquet(
            draft / dataset.RATINGS, index=False
        )
        write_spec(spec, draft / dataset.SPEC)
        (draft / dataset.ABOUT).write_text(about.model_dump_json(indent=2), encoding="utf-8")
    return dataset.load_dataset(out)


def _check_limits(catalog: Catalog) -> None:
    for facet in catalog.ontology.facets:
        if len(facet.values) > limits.VALUES:
            raise ValueError(
                f"{facet.name} has over {limits.VALUES:,} values; use --min-items or --ignore"
            )
    for item, title in zip(catalog.ids, catalog.titles, strict=True):
        if len(title) > limits.TITLE_LENGTH:
            raise ValueError(
                f"the title of item {item[:40]!r} has over {limits.TITLE_LENGTH:,} characters"
            )


def _fitted_spec(spec: DomainSpec, values: pd.DataFrame) -> DomainSpec:
    """`spec` without the facets, and the aliases of values, that no kept item has."""
    present = values.groupby("facet")["value"].unique()
    facets = {}
    for name, facet in spec.facets.items():
        if name in present:
            strays = stray_aliases(facet, present[name]) if facet.aliases else []
            aliases = {value: said for value, said in facet.aliases.items() if value not in strays}
            facets[name] = facet.model_copy(update={"aliases": aliases})
    return spec.model_copy(update={"facets": facets})


def _with_full_labels(spec: DomainSpec) -> DomainSpec:
    """Where dropping a unit leaves two labels alike, as of `weight_kg` and `weight_lb`, keep it."""
    facets = dict(spec.facets)
    for name, facet in spec.facets.items():
        if spec.sharing_label(name) and name_key(facet.label) in name_key(name):
            facets[name] = facet.model_copy(update={"label": ""})
    return spec.model_copy(update={"facets": facets})


def _usable_ratings(source: Source, min_ratings: int) -> tuple[pd.DataFrame, Counter[str]]:
    left_out = Counter(source.about.left_out)
    ratings = source.ratings.astype({"user": "category", "item": "category", "rating": "float32"})

    def keep(wanted: "pd.Series[bool]", otherwise: str) -> pd.DataFrame:
        left_out[otherwise] += int((~wanted).sum())
        return ratings[wanted]

    ratings = keep(ratings["item"].isin(source.items["id"]), "ratings of unknown items")
    if ratings.empty:
        raise InputError(f"{source.about.source}: no rating refers to an item of the catalog")
    repeated = ratings.duplicated(["user", "item"], keep="last")
    ratings = keep(~repeated, "earlier ratings of the same pair")
    # Dropping a user can take an item below the minimum, and the other way round.
    while not (enough := _fewest_ratings(ratings) >= min_ratings).all():
        ratings = keep(enough, f"ratings by users or of items with fewer than {min_ratings}")
    if ratings.empty:
        raise InputError(
            f"{source.about.source}: nothing is left once users and items need {min_ratings} "
            "ratings each; lower --min-ratings"
        )
    ids = {name: ratings[name].cat.remove_unused_categories() for name in ("user", "item")}
    return ratings.assign(**ids), left_out


def _fewest_ratings(ratings: pd.DataFrame) -> "pd.Series[int]":
    """For each rating, the lesser of its user's and its item's number of ratings."""
    users, items = (ratings[name].cat.codes.to_numpy() for name in ("user", "item"))
    fewest = np.minimum(np.bincount(users)[users], np.bincount(items)[items])
    return pd.Series(fewest, index=ratings.index, dtype=int)


def _random_splits(count: int, seed: int) -> "pd.Categorical[str]":
    held_out = max(round(count * HELD_OUT_SHARE), int(count >= len(Split)))
    codes = np.repeat([0, 1, 2], [count - 2 * held_out, held_out, held_out])
    np.random.default_rng(seed).shuffle(codes)
    return pd.Categorical.from_codes(codes, pd.Index([split.value for split in Split]))
