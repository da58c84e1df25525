"""What a worker is shown of a test pair: its user's history, and its item's facets."""

from collections.abc import Container, Iterator

import numpy as np

from collector.core.database import Json
from collector.core.errors import Refused
from trainer.data.catalog import Catalog
from trainer.data.dataset import Dataset, Pairs, Split

HISTORY_FACETS = 4  # of each item: enough to convey a taste
LIST_FACETS = 450  # of all a list's items together, which keeps its page small


def card(catalog: Catalog, item: int, most: int, among: Container[str]) -> Json:
    """An item as a page shows it: without its id, and with its first facets only."""
    facets = [pair for pair in catalog.values_of(item).items() if pair[0] in among]
    return {"title": catalog.titles[item], "facets": dict(facets[:most])}


def list_cards(catalog: Catalog, items: list[int], content: Json) -> list[Json]:
    """With the facets that the worker can compare with the target's."""
    wanted = shown_of(content)["wanted"]
    return [card(catalog, item, LIST_FACETS // len(items), wanted) for item in items]


def draw_targets(
    dataset: Dataset, pairs: Pairs, count: int, history: int, rng: np.random.Generator
) -> Iterator[Json]:
    """The contents of `count` tasks. A pair recurs only after all others."""
    catalog, train = dataset.catalog, dataset.pairs[Split.TRAIN]
    pairs = pairs[catalog.value_counts[pairs.items].sum(axis=1) > 0]  # or there is nothing to say
    if not len(pairs):
        raise Refused("The dataset has no test pair whose item has a facet.")
    chosen = pairs[np.resize(rng.permutation(len(pairs)), count)]
    facets = catalog.ontology.facet_index
    train = train[np.isin(train.users, chosen.users)]
    best_first = train[np.lexsort((rng.random(len(train)), -train.ratings, train.users))]
    for user, item in zip(chosen.users.tolist(), chosen.items.tolist(), strict=True):
        start, stop = np.searchsorted(best_first.users, [user, user + 1])
        title = catalog.titles[item]
        # Another branch of a chain, or a remake, would give the target's name away.
        own = [each for each in best_first.items[start:stop] if catalog.titles[each] != title]
        yield {
            "user": dataset.user_ids[user],
            "item": catalog.ids[item],
            "title": title,
            "history": [card(catalog, each, HISTORY_FACETS, facets) for each in own[:history]],
            "facets": catalog.values_of(item),
        }


def shown_of(content: Json) -> Json:
    """All of a task that may reach a worker's page. A value that is the title stays behind."""
    title = content["title"].casefold()
    facets = {
        name: kept
        for name, values in content["facets"].items()
        if (kept := [value for value in values if value.casefold() != title])
    }
    return {"history": content["history"], "wanted": facets}
