"""Film facets from OMDb records."""

import html
import re
from pathlib import Path
from typing import Any

from trainer.common.documents import read_objects

Record = dict[str, Any]

LISTS = {
    "genre": "Genre", "director": "Director", "actor": "Actors", "writer": "Writer",
    "language": "Language", "country": "Country", "production": "Production",
    "certificate": "Rated",
}  # fmt: skip
NUMBERS = {
    "year": "Year", "duration": "Runtime", "rating": "imdbRating", "metascore": "Metascore",
    "votes": "imdbVotes",
}  # fmt: skip
# The records spell one thing in several ways. Keys are lower case; "" drops a value.
SPELLINGS = {
    "n/a": "", "none": "", "no language": "", "the": "",
    "usa": "United States", "united states of america": "United States", "uk": "United Kingdom",
    "children's": "Family", "children": "Family", "science fiction": "Sci-Fi",
    "american sign": "American Sign Language",
    "nr": "Not Rated", "not rated": "Not Rated", "unrated": "Not Rated",
    "approved": "Approved", "passed": "Passed",
}  # fmt: skip
STUDIOS = {
    r"warner (bros|brothers|home)": "Warner Bros.", r"paramount": "Paramount",
    r"(mca.?)?universal": "Universal", r"(twentieth|20th) century.fox": "20th Century Fox",
    r"columbia": "Columbia", r"mgm|metro.goldwyn": "MGM", r"miramax": "Miramax",
    r"(walt )?disney": "Disney", r"new line": "New Line Cinema", r"tri.?star": "TriStar",
    r"sony": "Sony Pictures", r"orion": "Orion", r"dreamworks": "DreamWorks",
}  # fmt: skip
_SEPARATOR = re.compile(r",(?!\s*(?:Jr|Sr|Inc|Ltd|LLC)\b)")


def read_records(path: Path) -> list[Record]:
    """Records as JSON lines or as one JSON list, without OMDb's "not found" replies."""
    return [record for _, record in read_objects(path) if record.get("Response") != "False"]


def facet_values(record: Record) -> dict[str, list[str]]:
    """The values that a record has, by facet."""
    values = {facet: _names(facet, str(record.get(key) or "")) for facet, key in LISTS.items()}
    values |= {facet: _number(str(record.get(key) or "")) for facet, key in NUMBERS.items()}
    if hours := re.fullmatch(r"(\d+) h(?: (\d+) min)?", str(record.get("Runtime"))):
        values["duration"] = [str(60 * int(hours[1]) + int(hours[2] or 0))]
    scores = record.get("Ratings")
    for score in scores if isinstance(scores, list) else []:
        if isinstance(score, dict) and score.get("Source") == "Rotten Tomatoes":
            values["critics"] = _number(str(score.get("Value")))
    values["award"] = _award(str(record.get("Awards")))
    return {facet: found for facet, found in values.items() if found}


def respell(name: str) -> str:
    return SPELLINGS.get(name.lower(), name)


def _names(facet: str, text: str) -> list[str]:
    without_roles = re.sub(r"\s*\([^)]*\)", "", html.unescape(text))
    names = [respell(name.strip()) for name in _SEPARATOR.split(without_roles)]
    if facet == "production":
        names = [_studio(name) for name in names]
    return [name for name in names if name]


def _studio(name: str) -> str:
    return next((usual for start, usual in STUDIOS.items() if re.match(start, name.lower())), name)


def _number(text: str) -> list[str]:
    return re.findall(r"^\d+(?:\.\d+)?", text.strip().replace(",", ""))


def _award(text: str) -> list[str]:
    for wording, value in [
        (r"Won \d+ Oscar", "Oscar winner"),
        (r"Nominated for \d+ Oscar", "Oscar nominee"),
        (r"Won \d|\d wins?\b", "other award winner"),
        (r"[Nn]ominat", "other nominee"),
    ]:
        if re.search(wording, text):
            return [value]
    return []
