"""A synthetic restaurant catalog of any size: invented names, real cities and cuisines.

Diners have a home city, favourite cuisines and a budget. They visit and rate accordingly, so
that a recommender has something to learn.
"""

import numpy as np
import pandas as pd

from trainer.data.dataset import About
from trainer.data.importing import Source
from trainer.data.ontology import NO, YES, Indices
from trainer.data.spec import Bin, DomainSpec, FacetSpec, Kind

CITIES = [
    "Chicago", "San Francisco", "New York", "Austin", "Seattle", "Boston", "Denver", "Atlanta",
    "New Orleans", "Portland",
]  # fmt: skip
CUISINES = [
    "Italian", "Mexican", "Chinese", "Japanese", "Indian", "Thai", "French", "Greek", "Korean",
    "Vietnamese", "Barbecue", "Seafood", "Soul Food", "Lebanese", "Spanish", "Ethiopian",
]  # fmt: skip
PRICES = ["cheap", "moderate", "expensive"]
MOODS = ["casual", "cozy", "lively", "romantic", "trendy", "elegant"]
MEALS = ["dinner", "lunch", "brunch", "breakfast"]
NAME_PARTS = [
    "Amber Birch Copper Drifting Ember Fable Gilded Hollow Indigo Juniper Kindred Lunar Mossy "
    "Nimble Opal Paper Quiet Rustling Saffron Tidal Umber Velvet Wandering Zesty",
    "Anchor Badger Compass Dove Elk Fig Gable Heron Ivy Kettle Lantern Magpie Nutmeg Otter "
    "Pepper Quill Radish Sparrow Thimble Walnut",
    "Kitchen Table House Room Corner Canteen Pantry Hall",
]
VISITS = 30  # drawn for each diner; repeats count once
CONSIDERED = 12  # restaurants that a diner weighs for each visit

SPEC = DomainSpec(
    item="restaurant",
    facets={
        "cuisine": FacetSpec(
            kind=Kind.CATEGORIES,
            questions=("What kind of food would you like?", "Which cuisine are you after?"),
            phrasings=("serving {value} food", "that does {value}", "known for {value}"),
            aliases={"Barbecue": ("BBQ", "barbeque"), "Japanese": ("sushi", "ramen")},
        ),
        "city": FacetSpec(
            kind=Kind.CATEGORY,
            questions=("Which city are you in?", "Where would you like to eat?"),
            phrasings=("in {value}", "around {value}", "near {value}"),
            aliases={"San Francisco": ("SF", "San Fran"), "New York": ("NYC", "New York City")},
        ),
        "price": FacetSpec(
            kind=Kind.CATEGORY,
            label="price range",
            questions=("Cheap, moderate or expensive?", "What price range suits you?"),
            phrasings=("that is {value}", "in the {value} price range"),
            aliases={
                "cheap": ("inexpensive", "affordable", "budget"),
                "moderate": ("mid-priced", "moderately priced", "mid-range"),
                "expensive": ("pricey", "high-end", "upscale"),
            },
        ),
        "rating": FacetSpec(
            kind=Kind.RANGE,
            questions=("How many stars should it have?", "What rating are you looking for?"),
            phrasings=("rated {value}", "with a rating of {value}"),
            unit="stars",
            bins=(
                Bin(label="under 3.5 stars", below=3.5),
                Bin(label="3.5-4 stars", below=4),
                Bin(label="4-4.5 stars", below=4.5),
                Bin(label="4.5 stars or more"),
            ),
        ),
        "atmosphere": FacetSpec(
            kind=Kind.CATEGORY,
            questions=("What atmosphere would you like?", "What should the place feel like?"),
            phrasings=("that feels {value}", "with a {value} feel"),
        ),
        "meal": FacetSpec(
            kind=Kind.CATEGORIES,
            questions=("Which meal is it for?",),
            phrasings=("for {value}", "that serves {value}"),
        ),
        "outdoor_seating": FacetSpec(kind=Kind.YES_NO, questions=("Do you want to sit outside?",)),
        "delivery": FacetSpec(kind=Kind.YES_NO, questions=("Do you need delivery?",)),
    },
)


def generate_sample(items: int = 1500, users: int | None = None, seed: int = 0) -> Source:
    """`items` restaurants, rated by `users` diners (by default, as many as restaurants)."""
    rng = np.random.default_rng(seed)
    city, cuisine, price = (_skewed(names, items, rng) for names in (CITIES, CUISINES, PRICES))
    stars = rng.normal(3.9, 0.5, items).clip(2, 5).round(1)
    ids = np.arange(1, items + 1).astype(str)
    everywhere = np.ones(items, bool)
    columns = [
        ("cuisine", np.take(CUISINES, cuisine), everywhere),
        ("cuisine", rng.choice(CUISINES, items), rng.random(items) < 0.2),
        ("city", np.take(CITIES, city), everywhere),
        ("price", np.take(PRICES, price), everywhere),
        ("rating", stars.astype(str), everywhere),
        ("atmosphere", np.take(MOODS, 2 * price + rng.integers(-1, 2, items), mode="clip"),
         rng.random(items) < 0.85),
        ("meal", np.take(MEALS, _skewed(MEALS, items, rng)), everywhere),
        ("meal", rng.choice(MEALS, items), rng.random(items) < 0.5),
        ("outdoor_seating", rng.choice([YES, NO], items), rng.random(items) < 0.9),
        ("delivery", np.where(rng.random(items) < 0.8 - 0.3 * price, YES, NO), everywhere),
    ]  # fmt: skip
    values = pd.concat(
        pd.DataFrame({"item": ids[known], "facet": facet, "value": labels[known]})
        for facet, labels, known in columns
    )

    users = users or items
    diner = np.repeat(np.arange(users), VISITS)
    home, budget = _skewed(CITIES, users, rng), _skewed(PRICES, users, rng)
    taste = rng.dirichlet(np.full(len(CUISINES), 0.15), users)
    options = _options_near(home[diner], city, rng)
    appeal = (
        4 * taste[diner[:, None], cuisine[options]]
        - 0.7 * abs(budget[diner, None] - price[options])
        + 1.2 * (stars[options] - stars.mean())
    )
    fame = rng.normal(0, 0.8, items)
    chosen = (
        np.arange(len(diner)),
        (appeal + fame[options] + rng.gumbel(size=appeal.shape)).argmax(1),
    )
    rating = (3.4 + 0.6 * appeal[chosen] + rng.normal(0, 0.6, len(diner))).round().clip(1, 5)
    ratings = pd.DataFrame(
        {"user": (diner + 1).astype(str), "item": ids[options[chosen]], "rating": rating}
    )
    return Source(
        items=pd.DataFrame({"id": ids, "title": _names(items, rng)}),
        values=values,
        ratings=ratings.drop_duplicates(["user", "item"]),
        spec=SPEC,
        about=About(source="Synthetic restaurants and ratings", synthetic=True),
    )


def _skewed(names: list[str], count: int, rng: np.random.Generator) -> Indices:
    """Indices into `names`, earlier ones more often."""
    weights = 1 / np.sqrt(np.arange(1, len(names) + 1))
    return rng.choice(len(names), count, p=weights / weights.sum())


def _options_near(home: Indices, city: Indices, rng: np.random.Generator) -> Indices:
    """[visits, CONSIDERED] restaurants: in the diner's city, but for the odd trip."""
    visited = np.where(rng.random(len(home)) < 0.15, rng.choice(city, len(home)), home)
    counts = np.bincount(city, minlength=len(CITIES))
    starts = (counts.cumsum() - counts)[visited, None]
    places = starts + (rng.random((len(home), CONSIDERED)) * counts[visited, None]).astype(int)
    return np.argsort(city, kind="stable").take(places, mode="clip")


def _names(count: int, rng: np.random.Generator) -> "pd.Series[str]":
    first, second, third = (pd.Series(rng.choice(part.split(), count)) for part in NAME_PARTS)
    names = first + " " + second + " " + third
    branch = names.groupby(names).cumcount()
    return names.where(branch == 0, names + " No. " + (branch + 1).astype(str))
