"""What an earlier version stored opens whole. `tests/fixtures/make.py` made each archive."""

import json
import tarfile
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

import collector
from collector.app import create_app
from collector.core.database import db
from collector.models.sentences import Sentence
from tests.collector.databases import DATABASES, fresh_database
from tests.collector.people import Researcher, Visitor, rows
from tests.collector.work.study.people import Participant
from tests.fixtures.readings import read_dataset, read_run, read_yes_no_run
from trainer.common import storage
from trainer.data.dataset import load_dataset
from trainer.language.templates import read_templates
from trainer.runs import load_run

ARCHIVES = sorted(Path(__file__).parents[1].glob("fixtures/*.tar.xz"))
WITH_YES_NO = [archive for archive in ARCHIVES if archive.name != "format-1.tar.xz"]
RELEASED = ARCHIVES[0].with_name("revision-0003.tar.xz")
PAGES = [
    *("/", "/accounts", "/audit", "/datasets/1", "/datasets/1/facets/2", "/sentences/1"),
    *(f"/campaigns/1{tab}" for tab in ("", "/links", "/payments", "/sentences", "/workers/1")),
    *(f"/studies/3{tab}" for tab in ("", "/results", "/transcripts/1", "/misread")),
    *("/runs", "/runs/1", "/runs/2", "/runs/3", "/jobs/1", "/chats/1"),
]
YES_NO_PAGES = [
    *(f"/studies/5{tab}" for tab in ("", "/results", "/transcripts", "/transcripts/3")),
    *("/runs/4", "/runs/5", "/runs/6"),
]
MOVED = {
    "submission": ["outcome"],
    "lease": ["draft", "draft_number"],
    "launch": ["places"],
    "payment": ["held_cents"],
}


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.name)
def stored(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.fixture
def readings(stored):
    return json.loads((stored / "readings.json").read_bytes())


def holds(now, then):
    """Whether `now` has all that `then` had. A later version may add fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        return all(name in now and holds(now[name], then[name]) for name in then)
    if isinstance(then, list) and isinstance(now, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def as_migrated(table, row):
    """Drafts and a link's reserved money have moved, and are checked where they went."""
    if table == "submission" and "outcome" in row:
        row = row | {
            "state": {None: "working", "abandoned": "away"}.get(row["outcome"], row["outcome"])
        }
    return {name: value for name, value in row.items() if name not in MOVED.get(table, ())}


def contents(engine):
    tables = sa.MetaData()
    tables.reflect(engine)
    with engine.connect() as connection:
        return {
            table.name: [
                dict(row)
                for row in connection.execute(
                    table.select().order_by(*table.primary_key)
                ).mappings()
            ]
            for table in tables.sorted_tables
        }


def copy_to_postgresql(found, revision, url):
    """The same rows, in the tables that PostgreSQL had at that revision."""
    engine, tables = sa.create_engine(url), sa.MetaData()
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", f"{collector.__path__[0]}/migrations")
        command.upgrade(config, revision)
        tables.reflect(connection)
        for name, listed in found.items():
            for column in tables.tables[name].columns:
                column.type.none_as_null = True
            if listed:
                connection.execute(tables.tables[name].insert().values(listed))
            if listed and "id" in listed[0]:
                counter = sa.func.pg_get_serial_sequence(name, "id")
                connection.execute(sa.select(sa.func.setval(counter, listed[-1]["id"])))
    engine.dispose()


def person_at(kind, app, url):
    person = kind.__new__(kind)
    person.client, person.url = app.test_client(use_cookies=False), url
    return person.reload()


def test_every_format_of_a_run_is_in_an_archive():
    formats = set()
    for path in ARCHIVES:
        with tarfile.open(path) as archive:
            manifests = [each for each in archive if each.name.endswith(storage.MANIFEST)]
            found = [json.load(archive.extractfile(each)) for each in manifests]
        formats |= {each["format"] for each in found if each["kind"] == "run"}
    assert formats == set(range(1, storage.LATER_FORMATS["run"] + 1))


def test_a_dataset_keeps_its_fingerprint_values_and_splits(stored, readings):
    ((fingerprint, then),) = readings["datasets"].items()
    dataset = load_dataset(stored / "home" / "datasets" / fingerprint)
    assert (dataset.fingerprint, read_dataset(dataset)) == (fingerprint, then)


def test_a_template_set_keeps_every_field(stored):
    then = json.loads((stored / "templates.json").read_bytes())
    now = read_templates(stored / "templates.json").model_dump(mode="json")
    assert len(then["templates"]) > 3 and holds(now, then)


def test_a_run_hears_ranks_and_decides_as_it_did(stored, readings):
    assert len(readings["runs"]) == 3
    for fingerprint, before in readings["runs"].items():
        run = load_run(stored / "home" / "runs" / fingerprint)
        for now, then in zip(read_run(run), before, strict=True):
            assert now == then | {"chances": pytest.approx(then["chances"], abs=0.05)}
        assert run.evaluate(dialogues=50)["success_rate"] > 0.5


@pytest.mark.parametrize("stored", WITH_YES_NO, ids=lambda archive: archive.name, indirect=True)
def test_a_yes_no_run_hears_asks_and_lists_as_it_did(stored, readings):
    assert len(readings["yes_no_runs"]) == 3
    for fingerprint, before in readings["yes_no_runs"].items():
        run = load_run(stored / "home" / "runs" / fingerprint)
        assert read_yes_no_run(run) == before
        assert run.evaluate(dialogues=50)["success_rate"] > 0.5


@pytest.mark.parametrize("kind", DATABASES)
def test_a_database_keeps_every_row_and_its_work_goes_on(stored, readings, kind):
    engine = sa.create_engine(f"sqlite:///{stored / 'home' / 'facetalk.sqlite'}")
    before = contents(engine)
    engine.dispose()
    (version,) = before.pop("alembic_version")
    with fresh_database(kind) as url:
        if url:
            copy_to_postgresql(before, version["version_num"], url)
        app = create_app(stored / "home", url)
        app.testing = True
        with app.app_context():
            after, engine = contents(db.engine), db.engine
        for name, listed in before.items():
            assert holds(after.get(name), [as_migrated(name, row) for row in listed]), name
        for launch in after["launch"]:
            held = sum(row["held_cents"] for row in after["payment"])
            assert launch["reserved_cents"] == 250 * launch["places"] + held

        researcher = Researcher(app).log_in("admin", readings["password"])
        for page in PAGES + YES_NO_PAGES * ("answerer" in readings):
            response = researcher.get(page).response
            assert (response.status_code, response.request.path) == (200, page)
        for path, then in readings["exports"].items():
            lines = researcher.get(path).html.splitlines(), then.splitlines()
            assert holds(*([json.loads(line) for line in text] for text in lines)), path

        chat = researcher.post("/chats/1", text="in Chicago", position=1).text
        assert "cuisineMexican" in chat and "cityChicago" in chat
        writer = person_at(Visitor, app, readings["writer"])
        assert "half a “sentence” 🍜" in writer.html
        writer.write("the whole sentence")
        assert rows(app, Sentence)[-1].text == "the whole sentence"
        assert person_at(Participant, app, readings["chatter"]).answer_all().listed
        if "answerer" in readings:
            answerer = person_at(Participant, app, readings["answerer"])
            step = answerer.field("step")
            answerer.send(quick="No") if answerer.is_chatting else answerer.pick()
            assert answerer.response.status_code == 200 and answerer.field("step") != step
        engine.dispose()
