import io
import zipfile

import pytest

from collector import library
from collector.library import facet_edits
from collector.models.library import StoredDataset
from collector.models.tasks import Task
from tests.collector.people import rows

ITEMS = "id;title;colour;price\n" + "".join(
    f"{n};Thing {n};{'red' if n < 30 else 'blue'};{n + 1},50\n" for n in range(40)
)
RATINGS = "user,id,rating\n" + "".join(f"u{n % 7},{n % 40},5\n" for n in range(200))


def upload(researcher, items=ITEMS, ratings=RATINGS, **form):
    files = {
        "items": (io.BytesIO(items.encode("utf-8-sig")), "Mes données.csv"),
        "ratings": (io.BytesIO(ratings.encode()), "Mes données.csv"),
    }
    return researcher.post("/datasets/new/tables", **files, **form)


def opened(app, number=-1):
    with app.app_context():
        return library.open_dataset(rows(app, StoredDataset)[number])


@pytest.fixture
def edit(app, researcher):
    """Sends a facet's form, as the newest version shows it, with changes."""

    def edit(name, **changes):
        dataset = opened(app)
        ontology = dataset.catalog.ontology
        url = f"/datasets/{len(rows(app, StoredDataset))}/facets/{ontology.facet_index[name]}"
        form = facet_edits.unedited(dataset, name).model_dump() | changes
        return researcher.get(url).post(url, **{key: value for key, value in form.items() if value})

    return edit


def test_two_spreadsheets_become_a_dataset_with_histograms(app, researcher):
    page = upload(researcher, item_name="gadget", kinds="Colour = categories\r\n").text
    assert "Mes données" in page and "Items40" in page and "red30 blue10" in page
    assert "ids from 'id'" in page and "categories · known for 100%" in page
    assert opened(app).catalog.ontology.item == "gadget"
    assert not list(app.config["HOME"].folder.glob(".upload*"))


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"items": ""}, " Mes données.csv: "),
        ({"id_column": "sku"}, "sku"),
        ({"kinds": "colour=hue"}, "Kinds.colour: must be"),
        ({"top_rating": "-1"}, "Top rating: must be more than 0"),
    ],
)
def test_a_bad_upload_names_its_cause_and_stores_nothing(app, researcher, form, message):
    assert message in upload(researcher, **form).text and ".upload" not in researcher.text
    assert researcher.response.status_code == 422 and not rows(app, StoredDataset)


def test_a_movielens_zip(app, researcher):
    release = io.BytesIO()
    with zipfile.ZipFile(release, "w") as archive:
        films = (f"{n}::Film {n} (199{n})::Comedy|{'Drama' * (n % 2) or 'War'}\n" for n in range(8))
        archive.writestr("ml-1m/movies.dat", "".join(films))
        pairs = (f"{user}::{film}::4::0\n" for user in range(6) for film in range(8))
        archive.writestr("ml-1m/ratings.dat", "".join(pairs))
    release.seek(0)
    assert "Comedy8" in researcher.post("/datasets/new/movielens", release=(release, "ml.zip")).text


def test_editing_makes_a_version_and_changes_no_live_task(app, collect, researcher, edit):
    collect()
    before = [task.content for task in rows(app, Task)]
    edit("rating", bounds="4\r\n", questions="How good?\r\n\r\nHow well rated?")
    old, new = (opened(app, n).catalog.ontology.facet("rating") for n in (0, 1))
    assert new.values == ("under 4 stars", "4 stars or more") and len(old.values) == 4
    assert new.questions == ("How good?", "How well rated?")
    assert [task.content for task in rows(app, Task)] == before
    assert "an earlier version" in researcher.get("/datasets/1").text

    edit("rating", bin_names="so-so\ngreat")
    assert opened(app).catalog.ontology.facet("rating").values == ("so-so", "great")
    edit("city", leave_out=True)
    assert "city" not in opened(app).catalog.ontology.facet_index
    edit("rating")
    assert len(rows(app, StoredDataset)) == 4


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"bounds": "1,000"}, "'1,000' is not a bound"),
        ({"bounds": "inf"}, "'inf' is not a bound"),
        ({"bin_names": "low\nhigh"}, "4 bins, but 2 names"),
        ({"phrasings": "rated well"}, "needs {value}"),
        ({"min_items": 10**6}, "No value"),
    ],
)
def test_a_bad_edit_is_explained(app, collect, edit, changes, message):
    collect()
    assert message in edit("rating", **changes).text and len(rows(app, StoredDataset)) == 1
