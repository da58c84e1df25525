"""The Yelp Open Dataset's places to eat and drink, in the layouts of 2014, 2019 and 2022."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
from pydantic import BaseModel, FiniteFloat

from trainer.common.documents import name_key
from trainer.data.cells import one_spelling
from trainer.data.dataset import About
from trainer.data.importing import Source
from trainer.data.ontology import NO, YES
from trainer.data.spec import read_spec
from trainer.errors import InputError, reading

Preset = Literal["all", "chapter-4"]
CHAPTER_4 = ("category", "state", "city", "price", "rating")
BUSINESS_TYPES = {"restaurants", "food", "bars", "nightlife"}
# "" drops a category that nearly every place has.
CATEGORIES = {
    "Restaurants": "", "Food": "",
    "American (New)": "New American", "American (Traditional)": "Traditional American",
}  # fmt: skip
# Spelt out, since people say "Indiana", and "in", "on" and "or" are in most sentences.
STATES = {
    "AB": "Alberta", "AZ": "Arizona", "BC": "British Columbia", "BW": "Baden-Württemberg",
    "CA": "California", "CO": "Colorado", "DE": "Delaware", "EDH": "Edinburgh", "FL": "Florida",
    "GA": "Georgia", "ID": "Idaho", "IL": "Illinois", "IN": "Indiana", "LA": "Louisiana",
    "MA": "Massachusetts", "MLN": "Midlothian", "MO": "Missouri", "NC": "North Carolina",
    "NJ": "New Jersey", "NV": "Nevada", "NY": "New York", "OH": "Ohio", "ON": "Ontario",
    "OR": "Oregon", "PA": "Pennsylvania", "QC": "Quebec", "SC": "South Carolina",
    "TN": "Tennessee", "TX": "Texas", "VT": "Vermont", "WA": "Washington", "WI": "Wisconsin",
}  # fmt: skip

_YES_NO = {"true": YES, "false": NO}
_AMBIENCES = "casual classy divey hipster intimate romantic touristy trendy upscale"
# For each facet: its attribute's names over the years, and the value of each of its settings.
ATTRIBUTES: dict[str, tuple[tuple[str, ...], Mapping[str, str]]] = {
    "price": (("RestaurantsPriceRange2", "Price Range"),
              {"1": "cheap", "2": "moderate", "3": "expensive", "4": "very expensive"}),
    "ambience": (("Ambience",), {word: word for word in _AMBIENCES.split()}),
    "meal": (("GoodForMeal", "Good For"),
             {"breakfast": "breakfast", "brunch": "brunch", "lunch": "lunch", "dinner": "dinner",
              "dessert": "dessert", "latenight": "late night"}),
    "parking": (("BusinessParking", "Parking"),
                {"garage": "garage", "street": "street", "lot": "private lot", "valet": "valet",
                 "validated": "validated"}),
    "alcohol": (("Alcohol",),
                {"none": "alcohol-free", "beer_and_wine": "beer and wine", "full_bar": "full bar"}),
    "noise": (("NoiseLevel",),
              {"quiet": "quiet", "average": "average", "loud": "loud", "very_loud": "very loud"}),
    "attire": (("RestaurantsAttire", "Attire"),
               {"casual": "informal", "dressy": "dressy", "formal": "formal"}),
    "wifi": (("WiFi",), {"free": YES, "paid": YES, "no": NO}),
    "takeout": (("RestaurantsTakeOut", "Take-out"), _YES_NO),
    "delivery": (("RestaurantsDelivery", "Delivery"), _YES_NO),
    "reservations": (("RestaurantsReservations", "Takes Reservations"), _YES_NO),
    "outdoor_seating": (("OutdoorSeating",), _YES_NO),
    "table_service": (("RestaurantsTableService", "Waiter Service"), _YES_NO),
    "tv": (("HasTV",), _YES_NO),
    "kids": (("GoodForKids",), _YES_NO),
    "groups": (("RestaurantsGoodForGroups", "Good For Groups"), _YES_NO),
    "credit_cards": (("BusinessAcceptsCreditCards", "Accepts Credit Cards"), _YES_NO),
    "wheelchair": (("WheelchairAccessible",), _YES_NO),
}  # fmt: skip
_FACET_OF = {name_key(name): facet for facet, (names, _) in ATTRIBUTES.items() for name in names}

REVIEW_BLOCK_BYTES = 16 << 20
_REVIEW = pa.schema(
    {"user_id": pa.string(), "business_id": pa.string(), "stars": pa.float32(), "date": pa.string()}
)


class Business(BaseModel):
    business_id: str
    name: str | None = None
    city: str | None = None
    state: str | None = None
    stars: FiniteFloat | None = None
    review_count: int | None = None
    categories: list[str] | str | None = None
    attributes: dict[str, Any] | None = None

    @property
    def category_names(self) -> list[str]:
        listed = self.categories or []
        return [name.strip() for name in (listed.split(",") if isinstance(listed, str) else listed)]


def read_yelp(folder: Path | str, preset: Preset = "all") -> Source:
    """Where a user reviewed a place more than once, the latest review counts."""
    business_file, review_file = (_find_file(Path(folder), kind) for kind in ("business", "review"))
    left_out: Counter[str] = Counter()
    items, values = read_businesses(business_file, left_out)
    spec = read_spec(Path(__file__).with_name("yelp.toml"))
    if preset == "chapter-4":
        spec = spec.model_copy(update={"facets": {name: spec.facets[name] for name in CHAPTER_4}})
    return Source(
        items=items,
        values=values,  # all of them, so that a facet can be added to facets.toml later
        ratings=_read_reviews(review_file, items["id"], left_out),
        spec=spec,
        about=About(source="The Yelp Open Dataset", left_out=left_out),
    )


def _find_file(folder: Path, kind: str) -> Path:
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder; unpack Yelp's archive and name its folder")
    found = [path for path in folder.glob(f"*{kind}.json") if not path.name.startswith(".")]
    if len(found) != 1:
        cause = "several files" if found else "no file"
        raise InputError(
            f"{folder}: {cause} named {kind}.json or yelp_academic_dataset_{kind}.json; "
            "a dataset needs one file of businesses and one of reviews"
        )
    return found[0]


def read_businesses(path: Path, left_out: Counter[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The items (id, title) and their values (item, facet, value)."""
    titles: dict[str, str] = {}
    rows: list[tuple[str, str, str]] = []
    with reading(path), path.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            with reading(f"{path}, line {number}"):
                place = Business.model_validate_json(line)
            if BUSINESS_TYPES.isdisjoint(map(str.lower, place.category_names)):
                left_out["businesses of other types"] += 1
            elif place.business_id in titles:
                left_out["later lines with the same business id"] += 1
            else:
                titles[place.business_id] = (
                    " ".join((place.name or "").split()) or place.business_id
                )
                rows += [(place.business_id, *pair) for pair in _values(place) if pair[1]]
    if not titles:
        raise InputError(f"{path}: no business is a restaurant, a bar, food or nightlife")
    values = pd.DataFrame(rows, columns=["item", "facet", "value"]).drop_duplicates()
    typed = values["facet"].isin(["city", "category"])
    values.loc[typed, "value"] = one_spelling(values["value"][typed])
    return pd.DataFrame({"id": list(titles), "title": list(titles.values())}), values


def _values(place: Business) -> Iterator[tuple[str, str]]:
    for name in place.category_names:
        yield "category", CATEGORIES.get(name, name)
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", place.city or ""))
    yield "city", re.sub(r"(?i)^(saint|st\.?) ", "St. ", unaccented.strip(" ,"))
    state = (place.state or "").strip().upper()
    yield "state", STATES.get(state, state)
    for facet, number in (("rating", place.stars), ("review_count", place.review_count)):
        yield facet, "" if number is None else str(number)
    for name, setting in (place.attributes or {}).items():
        if facet := _FACET_OF.get(name_key(name), ""):
            for word in _settings(setting):
                yield facet, ATTRIBUTES[facet][1].get(word, "")


def _settings(setting: object) -> list[str]:
    """What is switched on, from JSON (2014) or from Python's way of printing it (later).

    `None` says that nothing is known, while `u'none'` is what a place without a bar serves.
    """
    text = setting if isinstance(setting, str) else json.dumps(setting)
    if text.startswith("{"):
        return re.findall(r"""(\w+)['"]: *[Tt]rue""", text)
    return [] if text == "None" else [re.sub(r"^u?'(.*)'$", r"\1", text.strip()).lower()]


def _read_reviews(path: Path, ids: "pd.Series[str]", left_out: Counter[str]) -> pd.DataFrame:
    """Oldest first. Each step's memory is handed back, which takes a third off the peak."""
    reviews = _stream_reviews(path, ids, left_out)
    reviews = reviews.drop_columns("date").take(pc.sort_indices(reviews["date"]))
    pa.default_memory_pool().release_unused()
    users = reviews["user_id"].combine_chunks().dictionary_encode()
    reviews = reviews.drop_columns("user_id")
    pa.default_memory_pool().release_unused()
    return pd.DataFrame(
        {
            "user": pd.Categorical.from_codes(
                users.indices, pd.Index(users.dictionary.to_pandas())
            ),
            "item": pd.Categorical.from_codes(reviews["item"], pd.Index(ids)),
            "rating": reviews["stars"].to_numpy(),
        }
    )


def _stream_reviews(path: Path, ids: "pd.Series[str]", left_out: Counter[str]) -> Any:
    """The reviews of `ids`, as an Arrow table. Only one block's text is in memory at a time."""
    known, kept, first_line = pa.array(ids.tolist()), [], 1
    with reading(path), path.open("rb") as file:
        while lines := file.readlines(REVIEW_BLOCK_BYTES):
            try:
                block = _parse_reviews(b"".join(lines))
            except pa.ArrowInvalid:
                for number, line in enumerate(lines, first_line):  # Arrow does not say where
                    with reading(f"{path}, line {number}"):
                        _parse_reviews(line)
                raise
            first_line += len(lines)
            whole = block.set_column(3, "date", block["date"].fill_null("")).drop_null()
            item = pc.index_in(whole["business_id"], known)
            kept.append(whole.set_column(1, "item", item).drop_null())
            left_out["reviews without a user, a business or stars"] += len(block) - len(whole)
            left_out["reviews of other businesses"] += item.null_count
    if not any(map(len, kept)):
        raise InputError(f"{path}: no review is of a place to eat or drink in the business file")
    return pa.concat_tables(kept)


def _parse_reviews(lines: bytes) -> Any:
    if lines.isspace():
        return _REVIEW.empty_table()
    return pyarrow.json.read_json(
        pa.BufferReader(lines),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(lines) + 1),
        pyarrow.json.ParseOptions(_REVIEW, unexpected_field_behavior="ignore"),
    )
