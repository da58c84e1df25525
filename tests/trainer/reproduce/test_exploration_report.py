import pandas as pd
import pytest

from trainer.core.parts import PartCache
from trainer.reproduce import elicitation, metrics, regret
from trainer.reproduce.report import write_report
from trainer.reproduce.results import Result
from trainer.reproduce.running import EXPERIMENTS
from trainer.reproduce.sweeps import Sweep


@pytest.fixture
def cache(sample_run, tmp_path):
    return PartCache(sample_run.data, sample_run.templates, tmp_path)


def made(name, cache):
    plan = EXPERIMENTS[name](Sweep(quick=True))
    cells = plan.cells(cache)
    about = {"title": plan.title, "form": plan.form, "x_label": plan.x_label}
    result = Result(name=name, notes=[], setup="", cells=cells, **about)
    write_report([result], cache.folder, [name])
    table = pd.read_csv(cache.folder / f"{name}.csv")
    assert ((table["low"] <= table["value"]) & (table["value"] <= table["high"])).all()
    return table


def test_regret_grows_more_slowly_with_more_questions(cache, monkeypatch):
    monkeypatch.setattr(regret, "ALPHAS", (0.25, 50.0))  # dev must reject the second
    monkeypatch.setattr(regret, "SCHEDULES", [regret.Logarithmic(0), regret.Logarithmic(10)])
    last = made("regret-schedules", cache).query("x == 100").set_index(["row", "column"])["value"]
    assert (last["10 floor(ln t)"] < 0.9 * last["never"]).all() and len(last) == 4
    assert last.max() < 150


def test_elicitation_has_a_curve_for_each_strategy_in_each_setting(cache, monkeypatch):
    kept = elicitation.UNTRAINED, "Greedy"
    monkeypatch.setattr(elicitation, "ROWS", {row: elicitation.ROWS[row] for row in kept})
    curves = made("elicitation", cache).pivot(index="x", columns=["row", "column"], values="value")
    assert curves.shape == (16, 4)
    assert (curves["Greedy"].loc[15] > curves["Greedy"].loc[0]).all()


def test_the_metrics_table_sets_recommenders_beside_popularity(
    sample_run, sample_parts, monkeypatch
):
    cache = PartCache(sample_run.data, sample_run.templates, sample_parts)  # which has `posterior`
    rows = {row: metrics.ROWS[row] for row in ("Popularity", "posterior")}
    monkeypatch.setattr(metrics, "ROWS", rows)
    table = made("metrics", cache).pivot(index="row", columns="column", values="value")
    assert table.shape == (2, 8) and table["RMSE"].between(0.5, 1.5).all()
    assert table.loc["posterior", "NDCG@10"] > table.loc["Popularity", "NDCG@10"]
