import itertools
import json
import re
from dataclasses import replace

import numpy as np
import pytest
import torch
from click.testing import CliRunner

from tests.trainer.trackers.typed_sentences import misread, read_typed
from trainer.__main__ import main
from trainer.data.dataset import load_dataset
from trainer.language.templates import TemplateSet
from trainer.language.turns import Turn, into_dialogues, read_turns
from trainer.language.typos import mistype
from trainer.trackers.base import Utterance
from trainer.trackers.matcher.tracker import MatcherTracker
from trainer.trackers.simulated import simulated_data
from trainer.trackers.tracking import track


def lesson_of(dataset, held_out):
    training = simulated_data(MatcherTracker, dataset, TemplateSet(templates=()), held_out, 0, 0)
    return replace(training, quick=True)


@pytest.fixture(scope="module")
def ontology(sample_dataset):
    return sample_dataset.catalog.ontology


@pytest.fixture(scope="module")
def training(sample_dataset):
    return lesson_of(sample_dataset, held_out=True)


@pytest.fixture(scope="module")
def measured(training):
    return MatcherTracker.fit(training)


@pytest.fixture(scope="module")
def live(measured, sample_dataset):
    return measured.extended(lesson_of(sample_dataset, held_out=False))


def after(tracker, ontology, *texts):
    return track(tracker, ontology, [[Turn(text=text) for text in texts]])[0][-1]


@pytest.mark.parametrize("typos", [0, 0.05])
def test_held_out_templates_are_understood(measured, training, typos):
    rng = np.random.default_rng(0)
    turns = [mistype(turn, typos, rng) for dialogue in training.dev[:200] for turn in dialogue]
    assert len(misread(measured, training.ontology, turns)) < 0.07 * len(turns)


def test_held_out_aliases_are_known_only_to_the_live_tracker(measured, live, tmp_path):
    for tracker, knows in ((measured, False), (live, True)):
        tracker.save(tmp_path)
        assert ('"San Fran"' in (tmp_path / "matcher.json").read_text()) is knows


def test_typed_sentences_about_restaurants(live, ontology):
    turns = read_typed("restaurants")
    wrong = misread(live, ontology, turns)
    assert len(wrong) <= 0.08 * len(turns), [turn.text for turn, _ in wrong]


def test_typed_sentences_about_movies(real_data, tmp_path):
    sources = real_data / "ml-1m", "--omdb", real_data / "omdb" / "ml-1m.jsonl"
    run("import", "movielens", *sources, "--out", tmp_path / "movies")
    training = lesson_of(load_dataset(tmp_path / "movies"), held_out=False)
    turns = read_typed("movies")
    wrong = misread(MatcherTracker.fit(training), training.ontology, turns)
    assert len(wrong) <= 0.1 * len(turns), [turn.text for turn, _ in wrong]


@pytest.mark.parametrize(
    ("texts", "values", "excluded", "dontknow"),
    [
        (["thai", "in Boston", "thanks"], {"cuisine": ["Thai"], "city": ["Boston"]}, {}, []),
        (["thai, we are 4 and 3"], {"cuisine": ["Thai"]}, {}, []),
        (["somewhere posh"], {"price": ["expensive"]}, {}, []),
        (["less spicy, less thai"], {}, {"cuisine": ["Thai"]}, []),
        (["thai", "actually greek"], {"cuisine": ["Greek"]}, {}, []),
        (["thai", "greek is good too"], {"cuisine": ["Greek", "Thai"]}, {}, []),
        (["thai", "actually, not thai"], {}, {"cuisine": ["Thai"]}, []),
        (["no thai", "no greek"], {}, {"cuisine": ["Greek", "Thai"]}, []),
        (["no thai", "ok, thai after all"], {"cuisine": ["Thai"]}, {}, []),
        (["thai", "any cuisine is fine"], {}, {}, ["cuisine"]),
        (["any cuisine is fine", "thai"], {"cuisine": ["Thai"]}, {}, []),
        (["thai", "", "?" * 50, "blah " * 20_000], {"cuisine": ["Thai"]}, {}, []),
    ],
)
def test_later_turns_revise_earlier_ones(live, ontology, texts, values, excluded, dontknow):
    now = after(live, ontology, *texts)
    assert (now.values, now.excluded, now.dontknow) == (values, excluded, dontknow)


def test_one_corrected_turn_is_enough(live, training, ontology):
    corrections = [
        Turn(text="somewhere with grits and greens", inform={"cuisine": "Soul Food"}),
        Turn(text="the windy city", inform={"city": "Chicago"}, spans={"city": (0, 14)}),
        Turn(text="I do not want to break the bank", inform={"price": "cheap"}),
        Turn(text="a french quarter place", inform={"city": "New Orleans"}),
        Turn(text="roll the dice", requested=["meal"], dontknow=["meal"]),
    ]
    assert len(misread(live, ontology, corrections)) == len(corrections)
    taught = live.extended(replace(training, real=[[turn] for turn in corrections]))
    assert misread(taught, ontology, corrections) == []
    others = after(taught, ontology, "somewhere french, in the windy city")
    assert others.values == {"cuisine": ["French"], "city": ["Chicago"]}


def test_an_offer_can_be_taken_or_left(live, ontology):
    answers = [[Turn(text=text, offered={"city": "Austin"})] for text in ("yes please", "nope")]
    assert [now.values for (now,) in track(live, ontology, answers)] == [{"city": ["Austin"]}, {}]


def test_beliefs_are_probabilities_and_inputs_stay_as_they_are(live):
    reading = live.read([Utterance.of(turn) for turn in read_typed("restaurants")])
    memory, generator = live.start(500), torch.Generator().manual_seed(0)
    for _ in range(6):
        before, kept = memory, memory.clone()
        rows = torch.randint(len(reading.values), (500,), generator=generator)
        memory = live.update(before, reading, rows)
        assert torch.equal(before, kept)
    belief = live.belief(memory)
    assert memory.min() >= 0
    assert max(memory.max(), (belief.stated + belief.dontknow).max()) <= 1 + 1e-5


def test_a_saved_tracker_reads_the_same(live, ontology, tmp_path):
    live.save(tmp_path)
    loaded = MatcherTracker.load(tmp_path, ontology, torch.device("cpu"))
    said = [Utterance.of(turn) for turn in read_typed("restaurants")]
    assert torch.equal(loaded.read(said).stances, live.read(said).stances)


def run(*arguments, fails=False):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert (result.exit_code != 0) is fails, result.output
    return result.stderr if fails else result.stdout


def write_turns(path, turns):
    path.write_text("\n".join(map(json.dumps, turns)))
    return path


def predicted(folder, path):
    return [
        json.loads(line)["state"] for line in run("tracker", "predict", folder, path).splitlines()
    ]


@pytest.fixture
def values(tmp_path):
    listed = {"colour": ["red", "green", "navy blue"], "size": [36, 38, 40]}
    (path := tmp_path / "values.json").write_text(json.dumps(listed))
    return path


def test_a_few_turns_teach_values_that_they_never_mention(tmp_path, values):
    taught = [{"text": f"{start} red", "inform": {"Colour": "Red "}} for start in ("a", "just")]
    turns = write_turns(tmp_path / "train.jsonl", taught)
    run("tracker", "fit", turns, "--values", values, "--out", tmp_path / "tracker")
    said = [
        {"dialogue": 1, "text": "I'd like navy blue, not green"},
        {"dialogue": 1, "text": "I don't care", "requested": ["size"]},
        {"dialogue": 2, "text": "size thirty-eight"},
        {"text": "hello"},
    ]
    assert predicted(tmp_path / "tracker", write_turns(tmp_path / "said.jsonl", said)) == [
        {"colour": "navy blue"},
        {"colour": "navy blue", "size": "dontknow"},
        {"size": "38"},
        {},
    ]


def test_the_commands_also_serve_the_lstm(tmp_path, values):
    taught = [{"text": name, "inform": {"colour": name}} for name in ["red", "green"] * 10]
    turns = write_turns(tmp_path / "train.jsonl", taught)
    run("tracker", "fit", turns, "--values", values, "--tracker", "lstm", "--out", tmp_path / "t")
    assert predicted(tmp_path / "t", turns) == [turn["inform"] for turn in taught]


@pytest.mark.parametrize(
    ("turn", "cause"),
    [
        ({"text": "pink", "inform": {"colour": "pink"}}, "turn 1: .* has no colour 'pink'"),
        ({"text": "any", "dontknow": ["fabric"]}, "turn 1: .* has no facet 'fabric'"),
        ({"text": "hello"}, "no turn has a label"),
        ({"inform": {}}, "line 1: text"),
    ],
)
def test_bad_turns_are_named_and_leave_nothing(tmp_path, values, turn, cause):
    turns, out = write_turns(tmp_path / "train.jsonl", [turn]), tmp_path / "tracker"
    message = run("tracker", "fit", turns, "--values", values, "--out", out, fails=True)
    assert re.search(f"train.jsonl.*{cause}", message)
    assert not out.exists()


@pytest.mark.parametrize(("name", "bar"), [("woz", 0.881), ("sgd", 0.8)])
def test_peoples_dialogues(real_data, tmp_path, name, bar):
    folder, out = real_data / "turns" / name, tmp_path / "tracker"
    run("tracker", "fit", folder / "train.jsonl", "--values", folder / "values.json", "--out", out)
    truth = [
        state
        for dialogue in into_dialogues(read_turns(folder / "dev.jsonl"))
        for state in itertools.accumulate(
            (turn.inform | dict.fromkeys(turn.dontknow, "dontknow") for turn in dialogue),
            dict.__or__,
        )
    ]
    states = predicted(out, folder / "dev.jsonl")
    assert np.mean([a == b for a, b in zip(states, truth, strict=True)]) >= bar
