import json
import shutil
import socket

import pandas as pd
import pytest

from tests.trainer.reproduce.ray_cluster import ray_address  # noqa: F401
from trainer.core.parts import read_log
from trainer.reproduce.report import write_report
from trainer.reproduce.results import Cell, Result, compare
from trainer.reproduce.running import EXPERIMENTS, PUBLISHED
from trainer.reproduce.sweeps import Sweep
from trainer.reproduce.trials import RankingTrial, Trial

NAMES = "table-3.1,figure-3.1,table-3.4,table-5.2,figure-5.2"


def test_a_quick_report_is_reused_and_a_cluster_makes_the_same(
    trainer, sample_dataset, tmp_path, request
):
    words = "reproduce", NAMES, sample_dataset.folder, "--out", tmp_path, "--quick", "--json"
    first = json.loads(trainer(*words))
    table = pd.read_csv(tmp_path / "table-5.2.csv").set_index(["row", "column"])
    assert table.loc[("PA", "Return"), "value"] > table.loc[("MaxEnt", "Return"), "value"]
    assert table.loc[("CRM", "Success"), ["against", "published"]].tolist() == ["MaxEnt", 0.3538]
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "An analogue" in page and page.count("data:image/svg") == 2 and "http" not in page
    assert r"\begin{tabular}" in (tmp_path / "table-5.2.tex").read_text()

    def parts():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "parts").glob("[!.]*")}

    before = parts()
    assert sum(path.name.startswith("lstm") for path in before) == 1
    assert json.loads(trainer(*words, "--jobs", 1)) == first and parts() == before

    for part in before:
        # CRM's policy, and every measurement
        if "Imitating MaxEnt" in read_log(part).curves or part.name.startswith("trial"):
            shutil.rmtree(part)
    address = request.getfixturevalue("ray_address")
    assert json.loads(trainer(*words, "--ray", address)) == first


def test_a_cluster_that_is_not_there_is_named(trainer, sample_dataset, tmp_path):
    words = "reproduce", "table-3.1", sample_dataset.folder, "--out", tmp_path, "--ray"
    assert "HOST:PORT" in trainer(*words, "head", fails=True)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unanswered.getsockname()[1]}"
        assert f"{address}: Connection refused" in trainer(*words, address, fails=True)


@pytest.mark.parametrize("name", ["table-5.1", "figure-5.2", "figure-5.3", "posterior-dialogues"])
def test_a_sweep_repeats_every_trial_with_each_seed(name):
    def trials(**asked):
        return set(EXPERIMENTS[name](Sweep(**asked)).trials)

    assert trials(seed=4, seeds=2) == trials(seed=4, seeds=1) | trials(seed=5, seeds=1)
    assert {trial.settings.seed for trial in trials(seed=4, seeds=2)} == {4, 5}


@pytest.mark.parametrize("name", [name for name in PUBLISHED if not name.startswith("table-3")])
def test_every_published_row_has_a_row_of_ours(name, monkeypatch):
    outcomes = pd.DataFrame(
        {"user": [0, 1], "return": 1.0, "turns": 2, "success": True, "rank": 1.0}
    )
    for kind in (Trial, RankingTrial):
        monkeypatch.setattr(kind, "measure", lambda *_: outcomes)
    rows = {cell.row for cell in EXPERIMENTS[name](Sweep()).cells(None)}
    assert all(rows == set(published) for published in PUBLISHED[name].values())


def test_rows_are_tested_against_the_row_above(rng):
    noise = pd.DataFrame({"user": range(200), "Return": rng.normal(0, 10, 200)})
    better = noise.assign(Return=noise["Return"] + rng.normal(0.2, 0.1, 200))
    _, second, third = compare({"a": noise, "b": better, "c": better})
    assert second.p_value < 1e-6  # although the two intervals overlap almost wholly
    assert (third.against, third.p_value) == ("b", 1)


@pytest.mark.parametrize("form", ["table", "bars"])
def test_labels_stay_text(tmp_path, form):
    label = "=1+1 <b> $_{ & 100%"
    cells = [
        Cell(row=label, column="Values", x=label, value=3),
        Cell(row="b", column="Values", x="b", value=1),
    ]
    result = Result(name="t", title=label, form=form, x_label="", notes=[], setup="", cells=cells)
    write_report([result], tmp_path, ["t"])
    assert "<b> $" not in (tmp_path / "report.html").read_text()
    assert r"\$\_\{ \& 100\%" in (tmp_path / "t.tex").read_text()
    assert r"\textless{}b\textgreater{}" in (tmp_path / "t.tex").read_text()
    assert pd.read_csv(tmp_path / "t.csv")["row"][0] == "'" + label


def test_an_unknown_name_lists_the_known(trainer, sample_dataset, tmp_path):
    assert "table-5.2" in trainer(
        "reproduce", "table-9", sample_dataset.folder, "--out", tmp_path, fails=True
    )
