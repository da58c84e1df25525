import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

from trainer.agents.rounds.conts import EVIDENCE, SCALE, TRUST
from trainer.core.game import Audience
from trainer.data.dataset import Split
from trainer.data.importing import import_source
from trainer.data.readers.attributes import read_attributes
from trainer.reproduce.benchmark import Benchmark
from trainer.rounds.cold_start import simulate_visits
from trainer.rounds.game import RoundsGame, fold_of
from trainer.rounds.rankers.features import PairFeatures
from trainer.rounds.state import NO, NONE, REJECTED, YES
from trainer.settings import ROUNDS, USERS

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    """Items with opaque attributes, and users who each keep to the items of one attribute."""
    folder, rng = tmp_path_factory.mktemp("tagged"), np.random.default_rng(0)
    has = rng.random((400, 12)) < 0.3
    has[np.arange(400), np.arange(400) % 12] = True
    columns = dict(zip(["item", "attribute"], has.nonzero(), strict=True))
    pd.DataFrame(columns).to_csv(folder / "item_attributes.csv", index=False)
    liked = np.array([rng.permutation(np.arange(user % 12, 400, 12))[:14] for user in range(90)])
    for name, part in [("train", liked[:, :8]), ("valid", liked[:, 8:11]), ("test", liked[:, 11:])]:
        pairs = {"user": np.arange(90).repeat(part.shape[1]), "item": part.ravel()}
        pd.DataFrame(pairs).to_csv(folder / f"{name}.csv", index=False)
    return import_source(read_attributes(folder), folder / "dataset")


@pytest.fixture(scope="module")
def example(tagged, tmp_path_factory):
    """The manual's example, run from outside the package. It trains every agent."""
    out = tmp_path_factory.mktemp("benchmark")
    command = [sys.executable, ROOT / "examples" / "own_policy.py", tagged.folder, out, "quick"]
    done = subprocess.run(command, cwd=out, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return out, done.stdout


@pytest.fixture(scope="module")
def benchmark(tagged, example):
    return Benchmark(tagged.folder, example[0], drop_refused=True, quick=True, device="cpu")


def heard(agent, *exchanges):
    """The state of user 0 after an opening and further (outcome, value, items)."""
    state = agent.start(Audience(np.array([0])))
    for outcome, value, items in [(YES, 0, []), *exchanges]:
        said = torch.tensor([[outcome, value, *items, *[NONE] * (10 - len(items))]])
        state = agent.listen(state, None, said).after(None)
    return state


def test_the_example_is_measured_beside_every_agent(example):
    out, printed = example
    table = pd.read_csv(out / "multi-round-no.csv").pivot_table("value", "row", "column")
    assert set(table.index) == {*ROUNDS.agents, "confident"}
    assert all(name in printed for name in table.index)
    assert table["AT"]["confident"] < table["AT"]["rule"] - 0.5
    assert table["AT"]["posterior"] < table["AT"].drop(["posterior", "confident"]).min()
    # Blind lists would find 140 of some 150 candidates, in 8 turns on average.
    assert (table["AT"] < 6).all() and (table["SR@15"] > 0.9).all()
    curves = pd.read_csv(out / "multi-round-no-curves.csv").query("x == 15").set_index("row")
    assert curves["value"].to_dict() == pytest.approx(table["SR@15"].to_dict())


def test_the_manual_shows_the_example():
    example = (ROOT / "examples" / "own_policy.py").read_text()
    assert example in (ROOT / "docs" / "own-policy.md").read_text()


def test_reflection_lifts_the_users_items_over_a_failed_list(benchmark):
    reflecting, plain = benchmark.agent("ear"), benchmark.agent("scpr")
    own, failed = benchmark.data.history[[0]].indices, [5, 17, 29]

    def margin(agent, *exchanges):
        scores = agent.ranker.scores(heard(agent, *exchanges))[0]
        return (scores[own].mean() - scores[failed].mean()).item()

    before = margin(reflecting)
    assert margin(reflecting, (REJECTED, NONE, failed)) > before
    assert margin(plain, (REJECTED, NONE, failed)) == margin(reflecting) == before


def test_fpan_scores_a_refused_value_lower(benchmark):
    agent = benchmark.agent("fpan")
    before, after = (agent.ranker.preferences(heard(agent, *e))[0] for e in ([], [(NO, 3, [])]))
    assert (after - before).argmin() == 3


def test_conts_updates_its_gaussian_with_the_played_arm(benchmark):
    agent = benchmark.agent("conts")
    user, values = agent.ranker.users[0], agent.ranker.values
    profile, arm = heard(agent, (YES, 4, [])).profile[0], values[4]
    evidence = user + TRUST * (0.5 - SCALE * arm @ (user + values[0])) * arm
    precision = torch.eye(64) + TRUST * SCALE * arm.outer(arm)
    assert torch.allclose(profile[EVIDENCE], evidence, atol=1e-4)
    assert torch.allclose(profile[EVIDENCE + 1 :], precision, atol=1e-5)
    assert torch.allclose(profile[0], torch.linalg.solve(precision, evidence), atol=0.06)


def test_the_posterior_reads_neither_test_pairs_nor_the_fold_under_way(benchmark):
    data = benchmark.data
    pairs, items = data.dataset.pairs, torch.arange(data.n_items)

    def features(fold, **changed):
        own = {split: changed.get(split, pairs[split]) for split in Split}
        other = type(data)(replace(data.dataset, pairs=own), data.device)
        return PairFeatures(other, fold)(np.array([0]), torch.zeros_like(items), items)

    dev, in_fold = pairs[Split.DEV], fold_of(np.arange(len(pairs[Split.DEV]))) == 2
    moved = replace(dev, items=np.where(in_fold, 0, dev.items))
    assert torch.equal(features(None), features(None, test=pairs[Split.TEST][:0]))
    assert torch.equal(features(2), features(2, dev=moved))
    assert not torch.equal(features(None), features(None, dev=moved))


def test_a_run_is_evaluated_on_all_test_pairs_but_cannot_chat_about_ids(
    trainer, tagged, example, tmp_path
):
    run, parts = tmp_path / "run", example[0] / "parts"
    options = ["--agent", "scpr", "--drop-refused", "--quick", "--parts", parts]
    trainer("train", tagged.folder, *options, "--out", run)
    figures = json.loads(trainer("evaluate", run, "--json"))
    table = pd.read_csv(example[0] / "multi-round-no.csv").pivot_table("value", "row", "column")
    assert (figures["user"], figures["dialogues"], figures["drop_refused"]) == ("yes-no", 270, True)
    assert figures["average_turns"] == pytest.approx(table["AT"]["scpr"])
    assert "bare ids" in trainer("chat", run, says="hello\n", fails=True)
    assert "--user patient" in trainer("evaluate", run, "--user", "patient", fails=True)


def test_new_users_are_met_by_agents_that_never_saw_them(trainer, tagged, tmp_path):
    name = "multi-round-cold-start"
    trainer("reproduce", name, tagged.folder, "--quick", "--out", tmp_path)
    table = pd.read_csv(tmp_path / f"{name}.csv").pivot_table("value", "row", "column")
    assert table["AT"]["posterior"] < table["AT"]["maxent"] - 2


def test_conts_remembers_a_user_from_the_second_dialogue_on(benchmark):
    agent = benchmark.agent("conts")
    users = RoundsGame(benchmark.data, USERS["yes-no"].but(opens=False))
    kept, forgotten = (simulate_visits(agent, users, 0, remembers) for remembers in (True, False))
    is_first = ~kept["user"].duplicated()
    assert kept[is_first].equals(forgotten[is_first])
    assert (kept["return"] == forgotten["return"])[~is_first].mean() < 0.7


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--agent", "pa", "--user", "yes-no"], "no agent 'pa' for the yes-no user"),
        (["--agent", "ear", "--user", "patient"], "no agent 'ear' for the patient user"),
        (["--drop-refused"], "drop_refused does not apply"),
    ],
)
def test_settings_of_the_other_protocol_are_refused(trainer, tagged, tmp_path, options, cause):
    assert cause in trainer("train", tagged.folder, *options, "--out", tmp_path / "r", fails=True)
