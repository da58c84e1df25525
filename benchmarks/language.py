"""Scores `collector delexicalize` and `trainer tracker` through their command lines, and the
matcher on simulated language.

    python -m benchmarks language delexicalize TURNS [--body 50]
    python -m benchmarks language tracker FOLDER [--tracker lstm] [--part dev]
    python -m benchmarks language simulated DATASET

FOLDER holds train.jsonl, the part to score and values.json.
"""

import json
import random
import tempfile
import time
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks import measuring
from trainer.commands.common import PATH, report
from trainer.data.dataset import Split, load_dataset
from trainer.language.phrasebook import Phrasebook
from trainer.language.schemas import SchemaMix, sample_schemas
from trainer.language.speaker import Speaker
from trainer.language.templates import TemplateSet
from trainer.language.turns import as_list, into_dialogues, read_turns
from trainer.language.typos import mistype
from trainer.trackers.matcher.tracker import MatcherTracker
from trainer.trackers.simulated import simulated_data
from trainer.trackers.standalone import DONTKNOW, load_tracker
from trainer.trackers.tracking import track


def run(*arguments: object) -> tuple[list[Any], float]:
    """A command's JSON lines, and the CPU seconds that it took."""
    output, cost = measuring.run(*arguments)
    return [json.loads(line) for line in output.split("\n") if line], cost["cpu_seconds"]


@click.group()
def main() -> None:
    """Score the delexicalizer and the trackers."""


@main.command()
@click.argument("path", type=PATH)
@click.option("--body", type=int, help="Delexicalize this many turns at a time, in random order.")
def delexicalize(path: Path, body: int | None) -> None:
    turns = read_turns(path)
    random.Random(0).shuffle(turns)
    lines: list[Any] = []
    size, seconds = body or len(turns), 0.0
    with tempfile.TemporaryDirectory() as scratch:
        for start in range(0, len(turns), size):
            unmarked = (t.model_dump_json(exclude={"spans"}) for t in turns[start : start + size])
            (file := Path(scratch, "turns.jsonl")).write_text("\n".join(unmarked), "utf-8")
            found, taken = run("collector", "delexicalize", file)
            lines, seconds = lines + found, seconds + taken
    pairs = [
        (list(span), line["spans"].get(facet))
        for turn, line in zip(turns, lines, strict=True)
        for facet, span in turn.spans.items()
    ]
    figures = {
        "spans": len(pairs),
        "exact": np.mean([true == found for true, found in pairs]),
        "wrong": np.mean([found not in (None, true) for true, found in pairs]),
        "templates": np.mean([line["template"] is not None for line in lines]),
        "cpu_seconds": seconds,
    }
    report(figures, as_json=False)


@main.command()
@click.argument("folder", type=PATH)
@click.option("--tracker", "name", default="matcher")
@click.option("--part", default="dev")
def tracker(folder: Path, name: str, part: str) -> None:
    scored, values = folder / f"{part}.jsonl", folder / "values.json"
    dialogues = into_dialogues(read_turns(scored))
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "tracker")
        options = "--values", values, "--tracker", name, "--out", out, "--json"
        _, fitting = run("trainer", "tracker", "fit", folder / "train.jsonl", *options)
        lines, predicting = run("trainer", "tracker", "predict", out, scored)
        understood = [now for dialogue in track(*load_tracker(out), dialogues) for now in dialogue]
    states = []
    for dialogue in dialogues:
        state: dict[str, Any] = {}
        for turn in dialogue:
            states.append(state := state | turn.inform | dict.fromkeys(turn.dontknow, DONTKNOW))
    chances, right = np.array([
        (chance, value in as_list(state.get(facet, [])))
        for now, state in zip(understood, states, strict=True)
        for (facet, value), chance in now.chances.items()
    ]).T  # fmt: skip
    tenths = np.minimum(10 * chances, 9).astype(int)
    figures = {
        "turns": len(states),
        "joint_accuracy": np.mean([a["state"] == b for a, b in zip(lines, states, strict=True)]),
        "calibration_error": np.abs(np.bincount(tenths, chances - right)).sum() / len(right),
        "fit_cpu_seconds": fitting,
        "predict_cpu_seconds": predicting,
    }
    report(figures, as_json=False)


@main.command()
@click.argument("folder", type=PATH)
def simulated(folder: Path) -> None:
    """Turns wholly right, each said alone through test templates and aliases."""
    dataset, starters = load_dataset(folder), TemplateSet(templates=())
    ontology, rng = dataset.catalog.ontology, np.random.default_rng(0)
    training = simulated_data(MatcherTracker, dataset, starters, True, 0, 0)
    started = time.process_time()
    matcher = MatcherTracker.fit(training)
    figures: dict[str, Any] = {"fit_cpu_seconds": time.process_time() - started}
    items = rng.choice(dataset.pairs[Split.TEST].items, 1000)
    speaker = Speaker(Phrasebook(ontology, starters, Split.TEST), rng)
    turns = speaker.labelled_turns(sample_schemas(dataset.catalog, items, rng, SchemaMix()))
    for typos in (0, 0.05):
        said = [[mistype(turn, typos, rng)] for turn in turns]
        started = time.process_time()
        understood = track(matcher, ontology, said)
        figures["ms_a_turn"] = 1000 * (time.process_time() - started) / len(turns)
        figures[f"right_with_{typos:.0%}_typos"] = np.mean([
            (now.values, now.excluded, set(now.dontknow))
            == (listed(turn.inform), listed(turn.exclude), set(turn.dontknow))
            for turn, (now,) in zip(turns, understood, strict=True)
        ])  # fmt: skip
    report(figures, as_json=False)


def listed(stated: dict[str, Any]) -> dict[str, list[str]]:
    return {facet: as_list(values) for facet, values in stated.items()}
