"""Naming, renaming and deleting datasets and runs."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from collector import library, removing
from collector.__main__ import main
from collector.core.database import db
from collector.jobs import queue
from collector.models.accounts import AuditEntry
from collector.models.chats import Conversation
from collector.models.jobs import Job
from collector.models.library import StoredDataset, StoredRun
from collector.models.tasks import Task
from collector.sentences import exports
from tests.collector.dashboard.pages import form_on, prepare, press
from tests.collector.dashboard.test_datasets import ITEMS, upload
from tests.collector.people import rows
from trainer.common import storage
from trainer.data.importing import import_source
from trainer.data.readers.sample import generate_sample


@pytest.fixture
def command(app):
    home = ["--home", str(app.config["HOME"].folder)]
    return lambda *words: CliRunner().invoke(main, [*map(str, words), *home])


def names(app, model=StoredDataset):
    return [each.name for each in rows(app, model)]


def on_disk(app, shelf):
    return {path.name for path in (app.config["HOME"].folder / shelf).iterdir()}


def test_only_a_typed_name_joins_two_uploads(app, researcher):
    other = ITEMS.replace("red", "green")
    upload(researcher), upload(researcher, other), upload(researcher, other)
    assert names(app) == ["Mes données", "Mes données (2)"]
    for _ in range(2):
        assert "stored as “Greens”" in upload(researcher, other, name=" Greens ").text
    assert "the newest version of “Greens”" in upload(researcher, name="Greens").text
    assert names(app) == ["Mes données", "Mes données (2)", "Greens", "Greens"]
    assert "1 to 120 characters" in upload(researcher, name="Greens" + "s" * 120).text


def test_a_folders_name_continues_only_its_own_catalog(app, command, tmp_path):
    first, second = (
        import_source(generate_sample(60, seed=seed), tmp_path / str(seed) / "data").folder
        for seed in (1, 2)
    )

    def add(folder, old="", new=""):
        spec = folder / "facets.toml"
        spec.write_text(spec.read_text().replace(old, new))
        return command("add", "dataset", folder, "--json")

    added = [add(first), add(second), *(add(f, "price range", "cost") for f in (first, second))]
    assert [json.loads(each.stdout)["name"] for each in added] == ["data", "data (2)"] * 2
    assert "would both be called" in add(first, '"cost"', '"City"').output
    command("delete", "dataset", rows(app, StoredDataset)[0].fingerprint, "--yes")
    assert names(app) == ["data (2)", "data", "data (2)"]
    assert command("delete", "dataset", "data (2)", "--yes").exit_code == 0
    assert on_disk(app, "datasets") == {each.fingerprint for each in rows(app, StoredDataset)}
    assert names(app) == ["data"]


def test_renaming_keeps_a_dataset_whole_and_apart(app, collect, open_study, researcher, command):
    collect(), open_study(), upload(researcher, name="Other")
    press(researcher.get("/datasets/1/facets/0"), "Save", questions="Which, then?")
    targets = [task.target for task in rows(app, Task) if task.target]

    press(researcher.get("/datasets/1"), "Rename", name="Other")
    assert "Another dataset is called “Other”" in form_on(researcher, "Rename").text
    assert "Another dataset" in command("rename", "dataset", "dataset", "Other ").output
    press(researcher, "Rename", name="Café/<b>")
    assert names(app) == ["Café/<b>", "Other", "Café/<b>"]
    renamed = [task.target for task in rows(app, Task) if task.target]
    assert renamed == [target.replace("dataset", "Café/<b>") for target in targets] != []
    with app.app_context():
        assert [each.id for each in exports.find_scope("Café/<b>", False).datasets] == [1]
    assert rows(app, AuditEntry)[-1].action == "Renamed the dataset “dataset” to “Café/<b>”"

    refusal = command("delete", "dataset", "Café/<b>", "--yes").output
    assert "the collection “Dinner” (campaign 1), the study “Dinner” (campaign 3)." in refusal
    assert "used by the study “Dinner”" in researcher.post("/runs/1/delete").text
    press(researcher.get("/datasets/3"), "Delete this version")
    assert names(app) == ["Café/<b>", "Other"]


def test_a_dataset_waits_for_its_training_and_its_id_is_not_used_again(app, researcher, jobs_held):
    delete = prepare(upload(researcher), "Delete the dataset")
    for name in ("First", "Second", "Second"):
        press(researcher.get("/runs/new"), "Start training", name=name)
    assert names(app, Job) == ["First", "Second"]
    with app.app_context():
        queue.report(1, 1, state="done")
    researcher.post("/jobs/2/cancel").post("/jobs/2/cancel")
    assert "used by the cancelled training of “Second” (job 2)" in delete().text
    assert researcher.post("/jobs/2/discard").post("/jobs/2/discard").response.status_code == 200
    assert "Deleted the dataset" in delete().text and not rows(app, StoredDataset)
    upload(researcher)
    assert "already been deleted" in researcher.post("/datasets/1/delete").text
    assert "Items40" in researcher.get("/datasets/2").text
    actions = [entry.action.split()[0] for entry in rows(app, AuditEntry)]
    assert actions == ["Added", "Started", "Started", "Cancelled", "Discarded", "Deleted", "Added"]


def test_files_go_only_once_no_row_and_no_backup_needs_them(app, sample_dataset):
    def add_and_delete():
        stored = library.add_dataset(sample_dataset.folder, "dinners")
        db.session.commit()
        removing.delete_dataset(stored, "ann")

    with app.app_context():
        add_and_delete()
        db.session.rollback()  # killed before the commit
        library.remove_deleted()
        assert on_disk(app, "datasets") == {sample_dataset.fingerprint}

        add_and_delete()
        with library.files_kept():
            library.remove_deleted()
        assert sample_dataset.fingerprint in on_disk(app, "datasets") and not names(app)
        library.remove_deleted()
        assert not on_disk(app, "datasets")


def test_a_deletion_during_a_backup_leaves_the_backup_whole(
    app, researcher, command, tmp_path, monkeypatch
):
    upload(researcher)
    (stored,), open_folder = rows(app, StoredDataset), storage.open_folder

    def delete_first(*arguments, **options):
        with ThreadPoolExecutor() as elsewhere:
            elsewhere.submit(researcher.post, "/datasets/1/delete").result()
        open_folder(*arguments, **options)

    monkeypatch.setattr(storage, "open_folder", delete_first)
    assert command("backup", "--out", tmp_path / "backup").exit_code == 0 and not names(app)
    assert (tmp_path / "backup" / "datasets" / stored.fingerprint / "items.parquet").exists()


def test_runs_with_one_name_stay_apart(app, researcher, command, run_folders, tmp_path, jobs_held):
    folders = [
        shutil.copytree(folder, tmp_path / name / "run") for name, folder in run_folders.items()
    ]
    command("add", "run", folders[0])
    notice = command("add", "run", folders[1]).stderr
    with app.app_context():
        library.add_run(folders[2], None)  # as the dashboard does
        db.session.commit()
    first, second, _ = rows(app, StoredRun)
    assert names(app, StoredRun) == ["run", "run", "run (2)"] and first.fingerprint in notice
    assert f"run {second.fingerprint[:6]}" in researcher.get("/runs").text
    assert "Several runs" in command("delete", "run", "run", "--yes").output
    assert "Another run" in command("rename", "run", first.fingerprint, "run (2)").output
    command("add", "run", folders[1], "--name", "second"), command("add", "run", folders[1])
    command("rename", "run", "run", "first")
    assert names(app, StoredRun) == ["first", "second", "run (2)"]

    researcher.post("/runs/1/chats").post("/chats/1", text="Thai food", position=0)
    researcher.post("/runs/1/measure")
    assert "the running evaluation" in command("delete", "run", "first", "--yes").output
    with app.app_context():
        queue.report(1, 1, state="done")
    assert "and its 1 past chat" in form_on(researcher.get("/runs/1"), "Delete").text
    press(researcher, "Delete the run")
    assert on_disk(app, "runs") == {run.fingerprint for run in rows(app, StoredRun)}
    assert len(on_disk(app, "runs")) == 2 and not rows(app, Conversation)
    assert "has since been deleted" in researcher.get("/jobs/1").text
