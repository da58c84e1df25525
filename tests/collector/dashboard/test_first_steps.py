import io
import json

import pytest

from collector import accounts
from collector.core.database import db
from collector.models.campaigns import Campaign
from collector.models.library import StoredDataset, StoredRun
from collector.models.tasks import Task
from tests.collector.people import Researcher, rows
from trainer.common import storage


def folder_upload(folder, **replaced):
    return [
        (io.BytesIO(replaced.get(path.stem, path.read_bytes())), f"dinners/{path.name}")
        for path in folder.iterdir()
    ]


def test_a_validation_campaign_has_its_collections_tabs(collect, researcher):
    page = researcher.get(f"/campaigns/{collect().validation_id}/workers").text
    assert "Sentences" in page and "Variety" in page


def test_only_workers_pages_may_be_framed(collect, arrive, researcher):
    policy = researcher.get("/").response.headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy and "frame-ancestors 'none'" in policy
    policy = arrive(collect(), "ann").response.headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy and "frame-ancestors" not in policy


def test_guessing_passwords_is_throttled(app, monkeypatch):
    monkeypatch.setattr(accounts, "ATTEMPTS", 2)
    with app.app_context():
        password = accounts.issue_password("Ada")
        db.session.commit()
    assert "Log out" in Researcher(app).log_in("ada ", password).text
    for _ in range(2):
        assert "do not match" in Researcher(app).log_in("ada", "a guess").text
    assert "Too many attempts" in Researcher(app).log_in("ada", password).text


def test_a_new_password_ends_old_sessions(app, researcher):
    with app.app_context():
        assert accounts.create_first_account() is None
        accounts.issue_password("admin")
        db.session.commit()
    assert researcher.get("/").response.request.path == "/login"
    assert researcher.get("/enter/made.up").response.status_code == 403


def test_from_an_empty_app_to_a_draft_campaign(app, researcher, sample_dataset):
    assert "First, add a dataset" in researcher.get("/").text
    researcher.post("/datasets/new/folder", folder=folder_upload(sample_dataset.folder))
    assert "Items300" in researcher.text
    assert "Next, create a collection" in researcher.get("/").text

    form = {"name": "Dinner", "dataset": "dinners", "contact": "the lab", "seed": ""}
    researcher.post("/campaigns/new", **form, dialogues="0")
    assert "Must be at least 1." in researcher.text and researcher.field("name") == "Dinner"
    assert "0 of 3 dialogues" in researcher.post("/campaigns/new", **form, dialogues="3").text
    paraphrase, validation = rows(app, Campaign)
    assert (paraphrase.state, paraphrase.validation_id) == ("draft", validation.id)
    assert "Tell them" in researcher.get(f"/campaigns/{paraphrase.id}/preview").text
    assert len(rows(app, Task, campaign_id=paraphrase.id, open_slots=1)) == 3


@pytest.mark.parametrize(
    ("path", "replaced", "message"),
    [
        ("/datasets/new/folder", {"items": b"cut short"}, "dinners/items.parquet: damaged"),
        ("/runs/upload", {}, "dinners: this is a dataset, not a run"),
    ],
)
def test_a_wrong_upload_is_refused(app, researcher, sample_dataset, path, replaced, message):
    researcher.post(path, folder=folder_upload(sample_dataset.folder, **replaced))
    assert message in researcher.text and not rows(app, StoredDataset)
    assert not [*app.config["HOME"].datasets.iterdir(), *app.config["HOME"].runs.iterdir()]


@pytest.mark.parametrize("named", [{"agent": "lab:Agent"}, {"user": {"name": "lab:Agent"}}])
def test_an_upload_cannot_have_the_server_import_code(app, researcher, sample_run, tmp_path, named):
    record = sample_run.record.model_dump(mode="json")
    record["settings"] |= named
    with storage.writing_folder(tmp_path / "run", "run") as draft:
        (draft / "run.json").write_text(json.dumps(record))
    researcher.post("/runs/upload", folder=folder_upload(tmp_path / "run"))
    assert "would have the server import lab:Agent" in researcher.text
    assert not rows(app, StoredRun)


def test_an_edited_dataset_is_a_new_version(app, researcher, sample_dataset):
    spec = (sample_dataset.folder / "facets.toml").read_bytes().replace(b"price range", b"budget")
    for replaced in ({}, {}, {"facets": spec}):
        researcher.post(
            "/datasets/new/folder", folder=folder_upload(sample_dataset.folder, **replaced)
        )
    assert [dataset.name for dataset in rows(app, StoredDataset)] == ["dinners", "dinners"]


def test_progress_and_agreement(collect, arrive, researcher):
    campaign = collect()
    arrive(campaign, "ann").write().write().write()
    arrive(campaign.validation, "bob").vote().vote()
    arrive(campaign.validation, "cat").vote().vote(complete=False)
    researcher.get(f"/campaigns/{campaign.id}")
    assert "Written3 Validated1 Accepted1" in researcher.text
    assert "Votes agree50%" in researcher.text
