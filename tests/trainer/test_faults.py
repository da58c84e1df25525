"""A kill or a full disk in the middle of a command, and damage to what it wrote."""

import itertools
import json
import os
import resource
import shutil
import signal
import sys
from pathlib import Path

import pytest
import torch
from click.testing import CliRunner
from safetensors.torch import save_file

from trainer.__main__ import main
from trainer.common import storage
from trainer.data.dataset import load_dataset
from trainer.errors import InputError
from trainer.runs import load_run

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")

CHANGES = {"os.rename", "os.mkdir", "shutil.rmtree"}  # Python's audit events, beside "open"


def in_child(action):
    """What `action` returns in a process of its own, or None if that was killed."""
    reader, writer = os.pipe()
    if child := os.fork():
        os.close(writer)
        with os.fdopen(reader) as pipe:
            said = pipe.read()
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) in (0, -signal.SIGKILL), said
        return json.loads(said) if said else None
    try:
        sys.dont_write_bytecode = True  # on a full disk, Python leaves a module's cache cut short
        os.write(writer, json.dumps(action()).encode())
        os._exit(0)
    except BaseException as error:
        os.write(writer, repr(error).encode())
    finally:
        os._exit(1)


def command(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    return result.exit_code, result.stderr


def killed(words, when):
    """Whether the command got SIGKILL, just before the first change on disk that `when` picks."""

    def watch(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in CHANGES) and when(event, str(arguments[0])):
            os.kill(os.getpid(), signal.SIGKILL)

    def run():
        sys.addaudithook(watch)
        return command(*words)

    result = in_child(run)
    assert result is None or result[0] == 0, result
    return result is None


def on_a_full_disk(room, *words):
    """The kernel refuses every write beyond `room` bytes of a file."""

    def run():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        return command(*words)

    return in_child(run)


def at_step(step, folder):
    steps = itertools.count(1)
    return lambda _, path: path.startswith(str(folder)) and next(steps) == step


def test_an_import_killed_at_any_step_leaves_a_whole_dataset(tmp_path):
    def words(seed, out):
        return "import", "sample", "--items", 30, "--seed", seed, "--out", out

    for seed in (1, 2):
        command(*words(seed, tmp_path / str(seed)))
    earlier, later = (load_dataset(tmp_path / name).fingerprint for name in "12")
    found = []
    for step in itertools.count(1):
        out = shutil.copytree(tmp_path / "1", tmp_path / f"step {step}" / "dataset")
        if not killed(words(2, out), at_step(step, out.parent)):
            break
        found.append(load_dataset(out).fingerprint)
    assert step > 8 and set(found) == {earlier, later}
    assert found == sorted(found, key=[earlier, later].index)


def test_a_killed_corpus_leaves_the_earlier_one_and_the_next_clears_up(tmp_path):
    command("import", "sample", "--items", 30, "--out", tmp_path / "dataset")
    out = tmp_path / "corpora" / "corpus.txt"
    out.parent.mkdir()
    out.write_text("the earlier corpus")
    words = "corpus", tmp_path / "dataset", "--out", out
    assert killed(words, lambda event, _: event == "os.rename")
    assert out.read_text() == "the earlier corpus" and len(list(out.parent.iterdir())) == 2
    assert command(*words)[0] == 0
    assert out.read_text().startswith("<ID>") and list(out.parent.iterdir()) == [out]


def test_a_living_writers_draft_is_not_cleared_up(tmp_path):
    with storage.writing_file(tmp_path / "out") as slow:
        slow.write_text("slow")
        with storage.writing_file(tmp_path / "out") as quick:
            quick.write_text("quick")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["slow"]


@pytest.mark.parametrize("name", ["dataset", "corpus.parquet", "corpus.txt", "corpus.jsonl"])
def test_a_full_disk_leaves_the_earlier_output(tmp_path, name):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    words = "import", "sample", "--items", 30, "--out", tmp_path / "dataset"
    command(*words)
    if name != "dataset":
        words = "corpus", tmp_path / "dataset", "--out", tmp_path / name
        (tmp_path / name).write_text("the earlier corpus")
    before = contents()
    status, message = on_a_full_disk(2000, *words, "--seed", 5)
    assert status == 1 and f"{tmp_path / name}: not written (File too large)" in message
    assert contents() == before


def test_weights_that_do_not_fit_are_reported_in_the_same_words(tmp_path):
    def save():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
        with (
            pytest.raises(InputError) as error,
            storage.writing_folder(tmp_path / "r", "run") as to,
        ):
            save_file({"weights": torch.zeros(1000)}, to / "weights.safetensors")
        return str(error.value)

    assert "r: not written (File too large)" in in_child(save)


def test_training_resumes_after_a_kill_and_a_full_disk(sample_run, toys, tmp_path):
    def parts():
        found = (tmp_path / ".run.parts").glob(f"[!.]*/{storage.MANIFEST}")
        return {path.parent.name: path.stat().st_mtime_ns for path in found}

    out = shutil.copytree(sample_run.folder, tmp_path / "run")
    words = "train", toys.dataset.folder, "--quick", "--device", "cpu", "--out", out
    assert killed(words, lambda event, path: event == "os.rename" and len(parts()) == 2)
    assert load_run(out).record == sample_run.record
    finished = parts()
    assert len(finished) == 2

    status, message = on_a_full_disk(2000, *words)
    assert status == 1 and "not written (File too large)" in message
    assert load_run(out).record == sample_run.record

    assert killed(words, lambda _, path: path.endswith("run.json"))
    assert load_run(out).record == sample_run.record
    assert len(parts()) == 4 and finished.items() <= parts().items()  # none was trained again

    assert command(*words)[0] == 0
    assert load_run(out).data.dataset.catalog.n_items == 4
    assert list(tmp_path.iterdir()) == [out]


def test_damage_to_any_file_of_a_run_is_named(sample_run, tmp_path):
    run = shutil.copytree(sample_run.folder, tmp_path / "run")
    files = [path for path in run.rglob("*") if path.is_file()]
    assert len(files) > 10
    for path in files:
        whole = path.read_bytes()
        for damage in (lambda p=path, w=whole: p.write_bytes(w[: len(w) // 2]), path.unlink):
            damage()
            status, message = command("evaluate", run)
            assert status == 1 and message.count("\n") == 1 and path.name in message
        path.write_bytes(whole)


@pytest.mark.parametrize("kind", ["dataset", "run"])
@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ({"format": 3, "files": ["another shape"]}, "written in format 3 by a newer Facetalk"),
        ({"files": {"../elsewhere": ""}}, "is damaged: files: ../elsewhere is outside the folder"),
    ],
)
def test_a_newer_or_wrong_manifest(sample_run, tmp_path, kind, manifest, message):
    source = sample_run.folder if kind == "run" else sample_run.data.dataset.folder
    path = Path(shutil.copytree(source, tmp_path / kind), storage.MANIFEST)
    path.write_text(json.dumps(json.loads(path.read_text()) | manifest))
    assert message in command("evaluate" if kind == "run" else "describe", path.parent)[1]
