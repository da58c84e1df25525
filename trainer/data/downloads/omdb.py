"""OMDb's records of a MovieLens release's films.

The output is also the cache: a line for each reply, with what was asked and when.
"""

import json
import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import httpx

from trainer.common.progress import Progress, quietly
from trainer.data.readers import movielens
from trainer.data.readers.omdb import Record
from trainer.errors import InputError, reading

DAY = 24 * 60 * 60
LINE_START = b'{"asked": '
RETRY_WAITS = (1, 4)  # seconds
# OMDb reports every failure in words. These say that it has no such film.
NO_SUCH_FILM = re.compile(r"not found|incorrect imdb id|error getting data", re.IGNORECASE)
LIMIT_REACHED = re.compile(r"limit reached", re.IGNORECASE)


@dataclass(frozen=True)
class Film:
    query: dict[str, str]  # by IMDb id, or by title and year
    movie_id: str | None  # None in a release whose ids mean other films elsewhere


@dataclass
class Tally:
    already_there: int = 0
    fetched: int = 0
    not_found: int = 0
    remaining: int = 0


def films_of(path: Path, links: Path | None = None) -> list[Film]:
    """The rated films of a release, most rated first, so that one day's requests go furthest."""
    folder = movielens.release_folder(path)
    release = movielens.read_release(folder)
    imdb_ids: dict[str, str] = {}
    if links or (folder / "links.csv").is_file():
        linked = movielens.release_table(links or folder / "links.csv", ["movieId", "imdbId"])
        imdb_ids = dict(linked.itertuples(index=False))
    titles = dict(zip(release.movies["id"], release.movies["title"], strict=True))
    films = []
    for movie in release.ratings["item"].value_counts().index.intersection(list(titles)):
        if imdb_id := imdb_ids.get(movie):
            query = {"i": f"tt{imdb_id.lstrip('t'):0>7}"}
        else:
            title = movielens.readable_title(titles[movie])
            query = {"t": re.sub(r"(\s*\([^()]*\))+$", "", title)}
            if year := re.search(r"\((\d{4})\)$", title):
                query["y"] = year[1]
        films.append(Film(query, movie if release.shares_ids else None))
    return films


def download_records(
    films: list[Film], out: Path, key: str, url: str, daily_limit: int, progress: Progress = quietly
) -> Tally:
    """Add to `out` the records that it lacks, as far as the last 24 hours' requests allow."""
    if not re.fullmatch(r"[\w-]+", key, re.ASCII):
        raise InputError("an OMDb key is letters and digits alone, without the address around it")
    earlier = _earlier_replies(out)
    asked = {reply.get("asked") or urlencode({"i": reply.get("imdbID")}) for reply in earlier}
    known = {str(reply.get("movieId")) for reply in earlier if reply.get("Response") != "False"}
    missing = [f for f in films if urlencode(f.query) not in asked and f.movie_id not in known]
    spent = sum(reply.get("fetched", 0) > time.time() - DAY for reply in earlier)
    today = missing[: max(0, daily_limit - spent)]
    tally = Tally(already_there=len(films) - len(missing), remaining=len(missing))

    with _kept_out_of_logs(key), httpx.Client(timeout=30) as client:
        for done, film in enumerate(today, 1):
            reply = _ask(client, url, film, key)
            if failure := reply["Response"] == "False" and str(reply.get("Error")):
                if LIMIT_REACHED.search(failure):
                    break
                if not NO_SUCH_FILM.search(failure):
                    raise InputError(f"{url}: OMDb says: {failure}")
                tally.not_found += 1
            else:
                tally.fetched += 1
            line = {"asked": urlencode(film.query), "fetched": int(time.time())}
            line |= {"movieId": film.movie_id} if film.movie_id else {}
            with reading(out), out.open("a", encoding="utf-8") as file:
                file.write(json.dumps(line | reply) + "\n")
            tally.remaining -= 1
            progress("OMDb records", done / len(today), None)
    return tally


def _earlier_replies(out: Path) -> list[Record]:
    """What `out` holds, once it is ready to be added to."""
    with reading(out):
        out.parent.mkdir(parents=True, exist_ok=True)
        *lines, tail = (out.read_bytes() if out.exists() else b"").split(b"\n")
    torn = tail[: len(LINE_START)] == LINE_START[: len(tail)]  # by a run that was killed
    replies = []
    for number, line in enumerate(lines if torn else [*lines, tail], 1):
        if line.strip():
            with reading(f"{out}, line {number}"):
                replies.append(reply := json.loads(line))
                if not isinstance(reply, dict) or not reply.keys() & {"Response", "Title"}:
                    raise ValueError("not an OMDb record; choose another file")
    if tail:
        with reading(out), out.open("ab") as file:
            if torn:
                file.truncate(file.tell() - len(tail))
            else:
                file.write(b"\n")
    return replies


def _ask(client: httpx.Client, url: str, film: Film, key: str) -> Record:
    """OMDb's reply. No error carries the request's address, since the key is part of it."""
    for wait in (0, *RETRY_WAITS):
        time.sleep(wait)
        try:
            response = client.get(url, params=film.query | {"apikey": key})
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = str(error).replace(key, "...")
            continue
        cause = f"HTTP {response.status_code}, with no OMDb record"
        try:
            reply = json.loads(re.sub(rf"\b{key}\b", "...", response.text), strict=False)
        except ValueError:
            if response.is_success and response.text.startswith('{"Title"'):
                return {"Response": "False", "Error": "Error getting data."}  # a garbled record
            continue
        if isinstance(reply, dict) and "Response" in reply and not response.is_server_error:
            return reply
    raise InputError(f"{url}: {cause}; run the command again to go on")


@contextmanager
def _kept_out_of_logs(key: str) -> Iterator[None]:
    """httpx logs each request's address."""

    def is_harmless(record: logging.LogRecord) -> bool:
        return key not in record.getMessage()

    logger = logging.getLogger("httpx")
    logger.addFilter(is_harmless)
    try:
        yield
    finally:
        logger.removeFilter(is_harmless)
