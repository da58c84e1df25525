import json
import shutil
from pathlib import Path

import pytest

from trainer.data.dataset import load_dataset
from trainer.data.readers.movielens import readable_title
from trainer.data.readers.omdb import facet_values

FILMS = {str(n): f"Café Story {n}, The (199{n})" for n in range(1, 7)}
RATINGS = [(user, film, 1 + (user + int(film)) % 5) for user in range(1, 7) for film in FILMS]
RATINGS += [(7, "1", 3)]  # a user with too few ratings


def write_release(folder, form):
    folder.mkdir()

    def write(name, lines, encoding="utf-8"):
        (folder / name).write_text("\n".join(lines) + "\n", encoding=encoding)

    if form == "csv":
        write(
            "movies.csv",
            ["movieId,title,genres", *(f'{n},"{t}",Children|IMAX' for n, t in FILMS.items())],
        )
        write(
            "ratings.csv",
            ["userId,movieId,rating,timestamp", *(f"{u},{f},{r}.0,0" for u, f, r in RATINGS)],
        )
        write("links.csv", ["movieId,imdbId,tmdbId", *(f"{n},000{n}0,1" for n in FILMS)])
    elif form == "100k":
        flags = "|".join("1" if place == 4 else "0" for place in range(19))
        write("u.item", [f"{n}|{t}|01-Jan-1995||url|{flags}" for n, t in FILMS.items()], "latin-1")
        write("u.data", [f"{u}\t{f}\t{r}\t0" for u, f, r in RATINGS])
    else:
        movies = [f"{n}::{t}::Children's" for n, t in FILMS.items()]
        write("movies.dat", movies, "latin-1" if form == "1m" else "utf-8")
        write("ratings.dat", [f"{u}::{f}::{r}::0" for u, f, r in RATINGS])
        write("users.dat" if form == "1m" else "tags.dat", [])
    return folder


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("form", ["100k", "1m", "10m", "csv"])
def test_every_release_gives_the_same_dataset(trainer, tmp_path, form, zipped):
    path = write_release(tmp_path / "release", form)
    if zipped:
        path = shutil.make_archive(str(tmp_path / "download"), "zip", tmp_path, "release")
    report = json.loads(trainer("import", "movielens", path, "--out", tmp_path / "out", "--json"))
    assert (report["users"], report["items"], report["ratings"]) == (6, 6, 36)
    assert report["splits"] == {"train": 28, "dev": 4, "test": 4}
    catalog = load_dataset(tmp_path / "out").catalog
    assert catalog.titles[0] == "The Café Story 1 (1991)"
    assert catalog.values_of(0) == {"genre": ["Family"], "year": ["90s"]}


@pytest.mark.parametrize(
    ("form", "key"),
    [
        ("1m", lambda n: {"movieId": int(n)}),
        ("csv", lambda n: {"imdbID": f"tt000{n}0"}),
        # 100K numbers its films otherwise, so an id from another release must not be trusted.
        (
            "100k",
            lambda n: {"movieId": 7 - int(n), "Title": f"The Café Story {n}", "Year": f"199{n}"},
        ),
    ],
)
def test_records_find_their_films_and_rare_values_are_dropped(trainer, tmp_path, form, key):
    records = [{**key(n), "Director": "Rare" if n == "1" else "Common"} for n in FILMS]
    (tmp_path / "omdb.jsonl").write_text("\n".join(map(json.dumps, records)))
    release = write_release(tmp_path / "release", form)
    trainer(
        "import", "movielens", release, "--omdb", tmp_path / "omdb.jsonl", "--out", tmp_path / "out"
    )
    catalog = load_dataset(tmp_path / "out").catalog
    assert [catalog.values_of(item).get("director") for item in (0, 5)] == [None, ["Common"]]


def test_a_release_saved_again_from_a_spreadsheet_reads_the_same(trainer, tmp_path):
    release = write_release(tmp_path / "release", "csv")
    rows = [f"{u};{f};{r},0;0" for u, f, r in RATINGS]
    (release / "ratings.csv").write_text(
        "\r\n".join(["UserId; MovieId;Rating;Time", *rows]), "utf-8-sig"
    )
    trainer("import", "movielens", release, "--out", tmp_path / "out")
    pairs = load_dataset(tmp_path / "out").pairs.values()
    assert sum(split.ratings.sum() for split in pairs) == sum(r for *_, r in RATINGS[:-1])


@pytest.mark.parametrize("rating", ["good", "inf", ""])
def test_a_bad_rating_is_named_and_nothing_is_written(trainer, tmp_path, rating):
    release = write_release(tmp_path / "release", "1m")
    (release / "ratings.dat").write_text(f"1::1::5::0\n1::2::{rating}::0\n")
    error = trainer("import", "movielens", release, "--out", tmp_path / "out", fails=True)
    assert "ratings.dat: rating 2" in error
    assert [path.name for path in tmp_path.iterdir()] == ["release"]


def test_a_folder_that_is_no_release_is_refused(trainer, tmp_path):
    error = trainer(
        "import", "movielens", Path(__file__).parent, "--out", tmp_path / "o", fails=True
    )
    assert "not a MovieLens release" in error


def test_omdb_quirks():
    record = {
        "Rated": "NOT RATED", "Runtime": "1 h 21 min", "Country": "USA, UK", "Metascore": "N/A",
        "Writer": "Ann Lee (story, screenplay), Bo Ray, Jr.", "imdbVotes": "1,141,954",
        "Production": "Warner Bros. Pictures", "Awards": "Won 1 Oscar. Another 3 wins.",
        "Ratings": [{"Source": "Rotten Tomatoes", "Value": "46%"}],
    }  # fmt: skip
    assert facet_values(record) == {
        "certificate": ["Not Rated"], "duration": ["81"], "votes": ["1141954"], "critics": ["46"],
        "country": ["United States", "United Kingdom"], "writer": ["Ann Lee", "Bo Ray, Jr."],
        "production": ["Warner Bros."], "award": ["Oscar winner"],
    }  # fmt: skip


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("Fog, The (Brume, La) (1990)", "The Fog (La Brume) (1990)"),
        ("Hiver, L' (1990)", "L'Hiver (1990)"),
        ("Wait, A Minute&#8230; (1990)", "Wait, A Minute… (1990)"),
    ],
)
def test_titles_read_naturally(stored, shown):
    assert readable_title(stored) == shown


def test_the_real_million(trainer, real_data, tmp_path):
    omdb = real_data / "omdb" / "ml-1m.jsonl"
    trainer("import", "movielens", real_data / "ml-1m", "--omdb", omdb, "--out", tmp_path / "out")
    report = json.loads(trainer("describe", tmp_path / "out", "--json"))
    sizes = report["users"], report["items"], report["ratings"], len(report["facets"])
    assert sizes == (6040, 3416, 999_611, 15)
