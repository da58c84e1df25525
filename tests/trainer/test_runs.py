import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch

from trainer.core.loop import simulate
from trainer.data.dataset import Split
from trainer.fitting import Schedule, fit_to_plateau
from trainer.policies.a3c import asynchronous_rounds
from trainer.policies.gradient import Practice
from trainer.policies.network import PolicyNetwork
from trainer.settings import IMPATIENT, TrainSettings
from trainer.simulation.game import FacetGame
from trainer.training import train


def test_training_keeps_the_best_weights_and_stops_on_a_plateau():
    model = torch.nn.Linear(1, 1, bias=False)
    optimizer, scores = torch.optim.SGD(model.parameters(), 0.9), iter([0, 1, 3, 2, 2, 1, 1, 9])
    model.weight.data.zero_()
    schedule = Schedule(1, 50, patience=2, cuts=1)
    fit_to_plateau(
        "", model, optimizer, lambda: model.weight.data.add_(1), scores.__next__, schedule, print
    )
    assert (model.weight.item(), next(scores)) == (2, 9)


def test_a_run_alone_is_enough_to_evaluate(trainer, sample_run, tmp_path):
    moved = shutil.copytree(sample_run.folder, tmp_path / "moved")
    words = "evaluate", moved, "--dialogues", 1000, "--json"
    figures = json.loads(trainer(*words))
    low, high = figures["intervals"]["success_rate"]
    assert figures["dialogues"] == 1000 and 0.9 < low <= figures["success_rate"] <= high <= 1
    assert figures == json.loads(trainer(*words)) != json.loads(trainer(*words, "--seed", 1))
    strict = json.loads(trainer(*words, "--user", "forgetful", "--list-length", 1))
    assert strict["user"] == "forgetful" and strict["success_rate"] < low - 0.2
    assert sample_run.record.dataset_fingerprint == sample_run.data.dataset.fingerprint
    assert len(sample_run.record.curves["Policy"]) > 1


def test_an_interrupted_run_resumes_to_the_same_result(sample_dataset, sample_run, tmp_path):
    stages = []

    def interrupt(stage, done, score):
        if stage == "Policy":
            raise KeyboardInterrupt

    settings, out = TrainSettings(quick=True), tmp_path / "run"
    with pytest.raises(KeyboardInterrupt):
        train(sample_dataset, out, settings, progress=interrupt, device="cpu")
    assert not out.exists()
    run = train(
        sample_dataset, out, settings, progress=lambda stage, *_: stages.append(stage), device="cpu"
    )
    assert stages[0] == "Policy"
    assert run.evaluate(dialogues=500) == sample_run.evaluate(dialogues=500)
    assert list(tmp_path.iterdir()) == [out]


def test_a3c_learners_improve_the_shared_policy(sample_run):
    data = sample_run.data
    agent = replace(sample_run.agent, policy=PolicyNetwork(data, "compact"))
    user = IMPATIENT.but(list_length=3)
    game = FacetGame(sample_run, agent.tracker, user, Split.DEV, 0)
    optimizer = torch.optim.RMSprop(agent.policy.parameters(), 0.001)

    def mean_return():
        return simulate(agent, game, Split.DEV, 1000, 0)["return"].mean()

    untrained = mean_return()
    with asynchronous_rounds(agent, Practice(agent, game, 0), optimizer, 40) as train_round:
        train_round()
    assert mean_return() > untrained + 3
    assert optimizer.state[agent.policy.actor.weight]["step"] > 30  # the learners' own updates


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--agent", "oracle"], "no agent 'oracle'"),
        (["--patience", "2"], "patience"),
        (["--device", "abacus"], "device abacus"),
        (["--templates", "missing.json"], "missing.json: No such file"),
    ],
)
def test_bad_options_are_named_in_one_line(trainer, sample_dataset, tmp_path, options, cause):
    error = trainer("train", sample_dataset.folder, "--out", tmp_path / "run", *options, fails=True)
    assert cause in error and len(error.strip().splitlines()) == 1
    assert not list(tmp_path.iterdir())


def test_a_dataset_is_not_a_run_and_a_damaged_run_is_refused(trainer, sample_run, tmp_path):
    assert "is a dataset, not a run" in trainer(
        "evaluate", sample_run.folder / "dataset", fails=True
    )
    damaged = shutil.copytree(sample_run.folder, tmp_path / "run")
    (damaged / "policy" / "weights.safetensors").write_bytes(b"")
    assert "weights.safetensors: damaged" in trainer("chat", damaged, fails=True)


def test_help_loads_no_heavy_library():
    probe = "import sys, trainer.__main__; print({'torch', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"
