"""Any MovieLens release, as a folder or a zip, with facets from OMDb records."""

import csv
import html
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from trainer import limits
from trainer.common.documents import check_zip
from trainer.data.dataset import About
from trainer.data.importing import Source
from trainer.data.readers import omdb
from trainer.data.spec import read_spec
from trainer.data.tables import read_table
from trainer.errors import InputError, reading

MIN_ITEMS = 5  # values that fewer films have are dropped
SPREADSHEET_BYTES = 50_000_000  # a smaller CSV may have been saved again from a spreadsheet
RATING_FILES = ("ratings.csv", "ratings.dat", "u.data")
# The order of the genre flags in the 100K release, after its "unknown".
GENRES_100K = [
    "Action", "Adventure", "Animation", "Children's", "Comedy", "Crime", "Documentary", "Drama",
    "Fantasy", "Film-Noir", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi", "Thriller", "War",
    "Western",
]  # fmt: skip
NOT_GENRES = {"", "(no genres listed)", "IMAX"}
_TRAILING_ARTICLE = re.compile(
    r"([^()\s][^()]*), (The|An?|L'|Les?|La|Las|Los|Il|El|Der|Die|Das|Une?)(?= *(?:[()]|$))"
)
_YEAR = re.compile(r"\((\d{4})[^()]*\)$")


@dataclass(frozen=True)
class Release:
    movies: pd.DataFrame  # id, title, genres
    ratings: pd.DataFrame  # user, item, rating
    shares_ids: bool = True  # with all later releases; the 100K one numbers its films otherwise


def read_movielens(
    path: Path | str, omdb_file: Path | str | None = None, links: Path | str | None = None
) -> Source:
    """Without OMDb records, films have a genre and a year alone.

    A record finds its film by its `movieId`, by its `imdbID` through `links` (by default the
    release's links.csv, or else one beside the records), or by its title and year.
    """
    folder = release_folder(Path(path))
    release = read_release(folder)
    movies = release.movies.assign(title=release.movies["title"].map(readable_title))
    records: dict[str, omdb.Record] = {}
    left_out = {}
    if omdb_file:
        candidates = [folder / "links.csv", Path(omdb_file).with_name("links.csv")]
        found = Path(links) if links else next((c for c in candidates if c.is_file()), None)
        given = omdb.read_records(Path(omdb_file))
        records = _match(given, movies, found, use_ids=release.shares_ids or bool(links))
        if not records:
            raise InputError(f"{omdb_file}: no record matches a film of {path}")
        left_out["OMDb records of no film, or repeated"] = max(0, len(given) - len(records))

    values = []
    for movie, title, genres in movies.itertuples(index=False):
        facets = omdb.facet_values(records.get(movie, {}))
        # OMDb names three genres at most, and so often misses the plainest one.
        own = [omdb.respell(genre) for genre in genres.split("|") if genre not in NOT_GENRES]
        facets["genre"] = list(dict.fromkeys([*facets.get("genre", []), *own]))
        if year := _YEAR.search(title):  # the year that people see in the title
            facets["year"] = [year[1]]
        values += [(movie, facet, value) for facet in facets for value in facets[facet]]

    spec = read_spec(Path(__file__).with_name("movies.toml"))
    facet_specs = {
        name: facet.model_copy(update={"min_items": MIN_ITEMS})
        for name, facet in spec.facets.items()
    }
    return Source(
        items=movies[["id", "title"]],
        values=pd.DataFrame(values, columns=["item", "facet", "value"]),
        ratings=release.ratings,
        spec=spec.model_copy(update={"facets": facet_specs}),
        about=About(
            source="MovieLens (GroupLens)" + (" with OMDb records" if records else ""),
            left_out=left_out,
        ),
    )


def readable_title(title: str) -> str:
    """`Mummy, The (1999)` -> `The Mummy (1999)`."""

    def move_article(match: re.Match[str]) -> str:
        return match[2] + ("" if match[2].endswith("'") else " ") + match[1]

    return _TRAILING_ARTICLE.sub(move_article, html.unescape(title).strip())


def release_folder(path: Path) -> Traversable:
    root: Traversable = path
    if not path.is_dir():
        with reading(path):
            try:
                check_zip(path, limits.ZIP_BYTES)
            except zipfile.BadZipFile as error:
                raise ValueError("neither a folder nor a whole zip file") from error
            archive = zipfile.ZipFile(path)
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise ValueError("locked with a password; unpack it and name the folder")
            root = zipfile.Path(archive)
    if _has_ratings(root):
        return root
    inside = [child for child in root.iterdir() if child.is_dir() and _has_ratings(child)]
    if len(inside) != 1:
        cause = "holds several releases; name one" if inside else "not a MovieLens release"
        raise InputError(f"{path}: {cause} (looked for {', '.join(RATING_FILES)})")
    return inside[0]


def _has_ratings(folder: Traversable) -> bool:
    return any((folder / name).is_file() for name in RATING_FILES)


def read_release(folder: Traversable) -> Release:
    if (folder / "ratings.csv").is_file():
        movies = release_table(folder / "movies.csv", ["movieId", "title", "genres"])
        ratings = _ratings(folder / "ratings.csv", ["userId", "movieId", "rating"])
        return _release(folder / "movies.csv", movies, ratings)
    if (folder / "ratings.dat").is_file():
        # 10M, which brought tags and half stars, is in UTF-8; 1M is in Latin-1.
        ratings = _ratings(folder / "ratings.dat", [0, 2, 4], sep=":", header=None)
        is_10m = (folder / "tags.dat").is_file() or (ratings["rating"] % 1 > 0).any()
        options = {"sep": "::", "engine": "python", "header": None, "quoting": csv.QUOTE_NONE}
        encoding = "utf-8-sig" if is_10m else "latin-1"
        movies = release_table(folder / "movies.dat", [0, 1, 2], encoding=encoding, **options)
        return _release(folder / "movies.dat", movies, ratings)
    columns = [0, 1, *range(6, 6 + len(GENRES_100K))]
    films = release_table(folder / "u.item", columns, sep="|", header=None, encoding="latin-1")
    flags = films.iloc[:, 2:].eq("1").to_numpy()
    genres = ["|".join(g for g, on in zip(GENRES_100K, row, strict=True) if on) for row in flags]
    ratings = _ratings(folder / "u.data", [0, 1, 2], sep="\t", header=None)
    return _release(folder / "u.item", films[[0, 1]].assign(genres=genres), ratings, False)


def _release(
    file: Traversable, movies: pd.DataFrame, ratings: pd.DataFrame, shares_ids: bool = True
) -> Release:
    movies = movies.set_axis(["id", "title", "genres"], axis="columns").fillna("")
    if not (repeated := movies["id"][movies["id"].duplicated()]).empty:
        raise InputError(f"{file}: film {repeated.iloc[0]} is listed twice")
    return Release(movies, ratings, shares_ids)


def release_table(file: Traversable, columns: list[Any], **options: Any) -> pd.DataFrame:
    if not file.is_file():
        raise InputError(f"{file}: missing")
    if isinstance(file, Path) and file.suffix == ".csv" and file.stat().st_size < SPREADSHEET_BYTES:
        table = read_table(file, columns)
        return pd.DataFrame({name: table.ids(table.require(name)) for name in columns})
    usual: dict[str, Any] = {"dtype": str, "keep_default_na": False, "encoding": "utf-8-sig"}
    with reading(file), file.open("rb") as stream:
        return pd.read_csv(stream, usecols=columns, **usual | options)[columns]


def _ratings(file: Traversable, columns: list[Any], **options: Any) -> pd.DataFrame:
    table = release_table(file, columns, dtype=None, **options)
    table = table.set_axis(["user", "item", "rating"], axis="columns")
    table["rating"] = table["rating"].replace(",", ".", regex=True)
    table = pd.DataFrame({name: pd.to_numeric(table[name], errors="coerce") for name in table})
    if not (usable := np.isfinite(table.to_numpy(float)).all(axis=1)).all():
        raise InputError(f"{file}: rating {usable.argmin() + 1} is not a user, a film and a number")
    # Ids are text in a dataset. Converting only the distinct ones keeps 32M ratings small.
    for name in ("user", "item"):
        codes, ids = pd.factorize(table[name].astype(int), sort=True)
        table[name] = pd.Categorical.from_codes(codes, ids.astype(str))
    return table


def _match(
    records: list[omdb.Record], movies: pd.DataFrame, links: Traversable | None, use_ids: bool
) -> dict[str, omdb.Record]:
    by_imdb, by_title = defaultdict(list), defaultdict(list)
    if links and use_ids:
        for movie, imdb in release_table(links, ["movieId", "imdbId"]).itertuples(index=False):
            by_imdb[imdb.lstrip("t0")].append(movie)
    for movie, title in zip(movies["id"], movies["title"], strict=True):
        if year := _YEAR.search(title):
            by_title[_title_key(title, year[1])].append(movie)

    known = set(movies["id"])
    by_id: dict[str, omdb.Record] = {}
    by_name: dict[str, omdb.Record] = {}
    for record in records:
        own = [str(record["movieId"])] if use_ids and "movieId" in record else []
        linked = own or by_imdb[str(record.get("imdbID")).lstrip("t0")]
        if ids := [movie for movie in linked if movie in known]:
            by_id |= dict.fromkeys(ids, record)
        else:
            key = _title_key(str(record.get("Title")), str(record.get("Year"))[:4])
            by_name |= dict.fromkeys(by_title[key], record)
    return by_name | by_id


def _title_key(title: str, year: str) -> tuple[str, str]:
    return re.sub(r"\(.*\)|\W", "", title).casefold(), year
