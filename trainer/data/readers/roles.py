"""Which columns of a user's two tables hold the ids, the titles, the users and the ratings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from trainer.common.documents import name_key
from trainer.data.readers.columns import name_words
from trainer.data.tables import Table
from trainer.errors import InputError

ID_NAMES = ("item id", "id", "item", "product id", "sku", "asin", "isbn")
TITLE_NAMES = ("title", "name", "item name", "product name")
PEOPLE = ("user", "customer", "member", "reviewer", "reader", "client", "visitor", "person")
USER_NAMES = (*(f"{who} id" for who in PEOPLE), *PEOPLE, "user name", "uid")
RATING_NAMES = ("rating", "stars", "score", "grade", "overall", "liked")
ENOUGH_MATCHES = 0.5  # the share of ratings that must find their item through a pair of columns

OWN_TITLES = 0.9  # the share of distinct texts from which a column may be the titles
_RATING_WORD = re.compile(r"\b(ratings?|stars?|score)\b")
_DETAIL_WORD = re.compile(r"^(review |rating |row )?id$|^column|date|time|\bat$|comment|text|note")


@dataclass(frozen=True)
class ChosenColumns:
    id_column: str | None = None
    title_column: str | None = None
    user_column: str | None = None
    item_column: str | None = None  # in the ratings
    rating_column: str | None = None

    def expected_names(self) -> list[str]:
        chosen = filter(None, [self.id_column, self.user_column, self.item_column])
        return [*chosen, *ID_NAMES, *TITLE_NAMES, *USER_NAMES, *RATING_NAMES]


@dataclass(frozen=True)
class Roles:
    id: str
    title: str
    user: str
    item: str
    rating: str | None
    noun: str  # what the columns' names call an item

    def describe(self, log: Table) -> list[str]:
        unused = [repr(c) for c in log.cells if c not in (self.user, self.item, self.rating)]
        return [
            f"Items: ids from {self.id!r}, titles from {self.title!r}",
            f"Ratings: users from {self.user!r}, items from {self.item!r}, "
            + (f"ratings from {self.rating!r}" if self.rating else "no ratings: each row is a like")
            + (f"; not used: {', '.join(unused)}" if unused else ""),
        ]


def find_roles(catalog: Table, log: Table, chosen: ChosenColumns) -> Roles:
    user = _column(log, chosen.user_column, USER_NAMES)
    worded = [c for c in log.cells.columns if _RATING_WORD.search(name_words(c))]
    rating = _column(log, chosen.rating_column, [*RATING_NAMES, *_without_details(worded)])
    free = [name for name in log.cells.columns if name not in (user, rating)]
    id_column, item = _joining_columns(catalog, log, chosen, free)
    if user is None:
        others = _without_details([name for name in free if name != item])
        if len(others) != 1:
            others = [log.require("user", advice="name the users' column with --user-column")]
        user = others[0]
    noun = _item_noun(id_column, item)
    titles = (*TITLE_NAMES, f"{noun} title", f"{noun} name", noun)
    title = _column(catalog, chosen.title_column, titles) or _naming_column(catalog) or id_column
    if name_words(title).endswith((" name", " title")):
        noun = _item_noun(id_column, item, title)
    return Roles(id_column, title, user, item, rating, noun)


def _naming_column(catalog: Table) -> str | None:
    """A column such as `plant name`, if items seldom share its text as they do a `brand name`."""
    cells = catalog.cells
    named = (column for column in cells.columns if name_words(column).endswith((" name", " title")))
    return next((c for c in named if cells[c].nunique() >= OWN_TITLES * len(cells)), None)


def _column(table: Table, chosen: str | None, usual: Sequence[str]) -> str | None:
    return table.require(chosen) if chosen else table.find(*usual)


def _without_details(columns: list[str]) -> list[str]:
    """Less the columns that say when and how a rating was given."""
    return [name for name in columns if not _DETAIL_WORD.search(name_words(name))]


def _joining_columns(
    catalog: Table, log: Table, chosen: ChosenColumns, free: list[str]
) -> tuple[str, str]:
    """The items' column of ids, and the one among the ratings' `free` columns that refers to it."""
    if chosen.item_column:
        free = [log.require(chosen.item_column)]
    free = _without_details(free) or free
    if not free:
        raise InputError(f"{log.path}: no column is left for the items; name it with --item-column")
    named = [name for name in free if catalog.find(name) or name == log.find(*ID_NAMES)]
    matches = {item: _best_ids(catalog, log, item, chosen.id_column) for item in [*named, *free]}
    fitting = [item for item, (share, _) in matches.items() if share >= ENOUGH_MATCHES]
    if len(fitting) > 1 and fitting[0] not in named:
        raise InputError(
            f"{log.path}: both {fitting[0]!r} and {fitting[1]!r} could be the items; "
            "name the column with --item-column"
        )
    item = fitting[0] if fitting else max(matches, key=lambda item: matches[item][0])
    share, ids = matches[item]
    if not share:
        raise InputError(
            f"{log.path}: no {item!r} (such as {log.ids(item).iloc[0]!r}) is among the {ids!r} of "
            f"{catalog.path} (such as {catalog.ids(ids).iloc[0]!r}); spell the ids alike, or name "
            "the columns with --item-column and --id-column"
        )
    return ids, item


def _best_ids(catalog: Table, log: Table, item: str, chosen: str | None) -> tuple[float, str]:
    """The catalog's likeliest column of ids for `item`, after the share of ratings found in it."""
    columns = catalog.cells.columns
    likely = [catalog.find(name) for name in (item, *ID_NAMES, *TITLE_NAMES)]
    likely += [*(name for name in columns if name_key(name).endswith("id")), columns[0]]
    rated, shares = log.ids(item), {}
    for name in [catalog.require(chosen)] if chosen else dict.fromkeys(filter(None, likely)):
        ids = catalog.ids(name)
        is_key = chosen or ids.nunique() >= len(ids) / 2
        shares[name] = float(rated.isin(ids[ids != ""]).mean()) if is_key else 0.0
        if shares[name] >= ENOUGH_MATCHES:
            break
    best = max(shares, key=shares.__getitem__)
    return shares[best], best


def _item_noun(*columns: str) -> str:
    """`book_id` -> `book`."""
    nouns = (re.sub(r" ?\b(id|code|key|no|number|title|name)$", "", name_words(c)) for c in columns)
    vague = {*ID_NAMES, "iid", "uid", "ref", "itemid"}
    return next((noun for noun in nouns if noun.isalpha() and noun not in vague), "item")
