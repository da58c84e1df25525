"""One's own agent or user is a file outside Facetalk, and every command takes it."""

import importlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import torch

from trainer.core.agent import AgentConfig, agent_for
from trainer.core.parts import PartCache
from trainer.errors import InputError
from trainer.runs import load_run
from trainer.settings import GAMES, USERS, TrainSettings

EXAMPLES = Path(__file__).parents[3] / "examples"
NAME = "own_agent:Confident"


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    """A copy of the examples, which a test may edit."""
    folder = shutil.copytree(EXAMPLES, tmp_path / "mine")
    monkeypatch.syspath_prepend(folder)
    yield folder
    for name in ("own_agent", "own_user", "own_numbers", "own_recommender"):
        sys.modules.pop(name, None)


@pytest.fixture
def train(trainer, sample_dataset, sample_run, sample_parts, tmp_path, own_folder):
    def train(*options, **how):
        words = "train", sample_dataset.folder, "--quick", "--parts", sample_parts, "--json"
        return trainer(*words, "--out", tmp_path / "run", "--agent", *options, **how)

    return train


def test_it_is_trained_evaluated_and_talked_to(train, trainer, tmp_path):
    run, dialogues = tmp_path / "run", tmp_path / "dialogues.jsonl"
    train(NAME, "--set", "looked_at=5")
    record = json.loads((run / "run.json").read_text())
    assert record["config"]["looked_at"] == 5 and len(record["curves"]["Threshold"]) == 3
    figures = json.loads(trainer("evaluate", run, "--dialogues", 500, "--json"))
    assert figures["agent"] == NAME and figures["success_rate"] > 0.7
    assert "Thai" in trainer("chat", run, says="Thai food\n")
    dialogues.write_text('{"turns": [{"speaker": "user", "text": "Thai food"}]}')
    assert len(json.loads(trainer("reply", run, dialogues, "--count", 7))["ranking"]) == 7


def test_a_run_is_refused_once_its_code_is_edited(train, tmp_path, own_folder, monkeypatch):
    train("own_recommender:Tasteful", "--set", "factors=4")

    def evaluate_after(addition):
        with (own_folder / "own_agent.py").open("a") as source:
            source.write(addition)
        importlib.reload(sys.modules["own_agent"])
        return load_run(tmp_path / "run").evaluate(dialogues=300)

    assert load_run(tmp_path / "run").agent.recommender.items.shape[1] == 4
    figures = evaluate_after("# a remark\n")
    assert figures["success_rate"] > 0.6
    with pytest.raises(InputError, match="own_agent has been edited"):
        evaluate_after("UNUSED = 1\n")
    monkeypatch.setenv("FACETALK_ALLOW_EDITED_CODE", "1")
    assert evaluate_after("") == figures


def test_a_fault_in_its_file_is_placed(train, own_folder):
    (own_folder / "faulty.py").write_text("import json\nimport torhc\n")
    assert "faulty.py, line 2: ModuleNotFoundError" in train("faulty:Agent", fails=True)


def test_it_gets_a_row_where_its_game_is_compared(
    trainer, own_folder, sample_dataset, sample_run, sample_parts, tmp_path, monkeypatch
):
    monkeypatch.setattr("trainer.reproduce.dissertation.CHAPTER_4", [])
    monkeypatch.setattr("trainer.reproduce.dissertation.CHAPTER_5", [])
    (tmp_path / "parts").symlink_to(sample_parts)
    words = sample_dataset.folder, "--out", tmp_path, "--quick", "--jobs", 1, "--agent", NAME
    trainer("reproduce", "table-5.2", *words)
    table = pd.read_csv(tmp_path / "table-5.2.csv").set_index(["row", "column"])["value"]
    assert table[NAME, "Success"] > 0.7
    assert "none of these experiments" in trainer("reproduce", "table-3.1", *words, fails=True)


def test_an_edit_trains_again_what_it_could_change(own_folder, sample_run, sample_parts):
    settings, source = TrainSettings(agent=NAME, quick=True), own_folder / "own_agent.py"

    def parts():
        cache = PartCache(sample_run.data, sample_run.templates, sample_parts)
        return agent_for(settings).fit(cache, settings)

    def changed_since(before):
        return [name for name, folder in parts().items() if folder != before[name]]

    first = parts()
    assert changed_since(first) == []
    (own_folder / "own_numbers.py").write_text("LIMIT = 1")
    source.write_text(source.read_text() + "import own_numbers")
    assert changed_since(first) == []  # the code that runs is still the old
    importlib.reload(sys.modules["own_agent"])
    assert changed_since(first) == ["policy"]
    second = parts()
    (own_folder / "own_numbers.py").write_text("LIMIT = 2")
    importlib.reload(sys.modules["own_numbers"])
    assert changed_since(second) == ["policy"]


def test_code_that_was_loaded_before_an_edit_is_not_taken_for_the_edit(own_folder):
    def digest(edit=""):
        program = f"import own_user as m, trainer.core.code as c; {edit}"
        program += "print(c.source_digest(m.Bored))"
        paths = os.pathsep.join(map(str, [own_folder, EXAMPLES.parent]))
        return subprocess.check_output([sys.executable, "-c", program], env={"PYTHONPATH": paths})

    stale = digest("print('EDITED = True', file=open(m.__file__, 'a'), flush=True); ")
    assert stale != digest() == digest()


def test_a_recommender_is_kept_by_the_fields_that_it_is_given(sample_run, tmp_path):
    cache, given = PartCache(sample_run.data, sample_run.templates, tmp_path), []

    class Config(AgentConfig):
        dropout: float = 0.1

    class Model(torch.nn.Module):
        def __init__(self, data, dropout):
            super().__init__()
            given.append(dropout)

    for config in (Config(), Config(hide_seen=True), Config(dropout=0.9)):
        cache.model(Model, config, TrainSettings(), [], lambda *_: None)
    assert given == [0.1, 0.9]
    with pytest.raises(InputError, match="Model takes dropout, which is not one of hide_seen"):
        cache.model(Model, AgentConfig(), TrainSettings(), [], lambda *_: None)
    with pytest.raises(InputError, match=r"Model\.rate was learned, but a run stores only"):
        cache.model(Model, Config(), TrainSettings(), [1], lambda own, _: setattr(own, "rate", 2.0))


def test_its_user_is_met_by_any_agent_of_the_game(trainer, train, tmp_path):
    train("tests.own_agents:Rule", "--set", "enough_facets=4")
    words = "evaluate", tmp_path / "run", "--dialogues", 500, "--patience", 1, "--json", "--user"
    usual, bored = (json.loads(trainer(*words, user)) for user in ("impatient", "own_user:Bored"))
    assert bored["average_turns"] <= 2 < usual["average_turns"]
    assert bored["left_rate"] > 0.5 and usual["left_rate"] == 0


def test_a_user_plays_the_game_that_its_class_extends(trainer, round_runs, own_folder):
    (own_folder / "own_user.py").write_text(
        "from trainer.rounds.game import RoundsGame\n"
        "class Silent(RoundsGame):\n"
        "    def __init__(self, data, user): super().__init__(data, user.but(opens=False))\n"
    )
    words = "evaluate", round_runs["posterior"], "--dialogues", 500, "--json", "--user"
    usual, silent = (json.loads(trainer(*words, user)) for user in ("yes-no", "own_user:Silent"))
    assert silent["user"] == "own_user:Silent"
    assert silent["average_turns"] > usual["average_turns"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["nowhere:Confident"], "No module named 'nowhere'; run the command in its folder"),
        (
            ["own_agent:AskUntilSure"],
            "is not a subclass of trainer.core.agent.Agent; own_agent has Confident",
        ),
        ([NAME, "--user", "yes-no"], "plays the facet game"),
        ([NAME, "--set", "looked_at=many"], "looked_at: must be a whole number"),
        ([NAME, "--set", "looked=3"], "its config has hide_seen, tracker"),
        (["scpr", "--set", "hidden=-1"], "hidden: must be"),
        ([NAME, "--user", "own_agent:Confident"], "is not a subclass"),
    ],
)
def test_mistakes_are_named(train, options, cause):
    assert cause in train(*options, fails=True)


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_every_built_in_name_is_an_agent_of_its_game(game):
    for name in game.agents:
        settings = TrainSettings(agent=name.replace("@K", "@2"), user=USERS[game.usual_user])
        assert agent_for(settings).configure(settings).tracker
