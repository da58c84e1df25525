"""A tracker on its own: fitted to labelled turns, without a catalog, and kept in a folder."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from pydantic import BaseModel

from trainer.common import storage
from trainer.common.progress import Progress, quietly
from trainer.data.ontology import Ontology
from trainer.errors import InputError, reading
from trainer.language.mentions.scales import Scale
from trainer.language.turns import Turn, Values, into_dialogues, read_turns
from trainer.language.values import Spelling, read_values, with_listed_spelling
from trainer.trackers.base import Tracker, TrackerData
from trainer.trackers.registry import TRACKERS
from trainer.trackers.tracking import Understanding, track

KIND, ABOUT = "tracker", "tracker.json"
DONTKNOW = "dontknow"
DEV_SHARE = 0.1


class _About(BaseModel):
    tracker: str
    values: dict[str, list[str]]


def fit_tracker(
    turns: Path, values: Path, name: str, out: Path, seed: int = 0, progress: Progress = quietly
) -> dict[str, int]:
    """Fit the tracker called `name` and write it to `out`. Returns the sizes of its input."""
    storage.check_replaceable(out, KIND)
    about = _About(tracker=name, values=read_values(values))
    ontology = Ontology.from_values(about.values)
    dialogues = into_dialogues(with_listed_spelling(read_turns(turns), ontology, turns, values))
    if not any(turn.acts for dialogue in dialogues for turn in dialogue):
        raise InputError(f"{turns}: no turn has a label (`inform`, `exclude` or `dontknow`)")
    random.Random(seed).shuffle(dialogues)
    held = max(1, int(DEV_SHARE * len(dialogues)))
    train, dev = dialogues[held:] or dialogues, dialogues[:held]
    training = TrackerData(ontology, train, dev, seed=seed, progress=progress)
    # Once dev has served for stopping and calibration, it is learned from too.
    tracker = TRACKERS[name].fit(training).extended(replace(training, train=dialogues))
    with storage.writing_folder(out, KIND) as draft:
        (draft / ABOUT).write_text(json.dumps(about.model_dump(), indent=1), encoding="utf-8")
        tracker.save(draft)
    sizes = {"dialogues": len(dialogues), "turns": sum(map(len, dialogues))}
    return sizes | {"facets": ontology.n_facets, "values": ontology.n_values}


def load_tracker(folder: Path) -> tuple[Tracker, Ontology]:
    storage.open_folder(folder, KIND)
    with reading(folder / ABOUT):
        about = _About.model_validate_json((folder / ABOUT).read_bytes())
    ontology = Ontology.from_values(about.values)
    return TRACKERS[about.tracker].load(folder, ontology, torch.device("cpu")), ontology


def predict(folder: Path, turns: Sequence[Turn]) -> Iterator[dict[str, Any]]:
    """For each turn, the `state` of its dialogue so far, and anything `excluded`."""
    tracker, ontology = load_tracker(folder)
    ranges = {facet.name for facet in ontology.facets if Scale.of(facet)}
    for dialogue in track(tracker, ontology, into_dialogues(map(Spelling(ontology).turn, turns))):
        for now in dialogue:
            excluded = {"excluded": now.excluded} if now.excluded else {}
            yield {"state": _state(now, ranges), **excluded}


def _state(now: Understanding, ranges: set[str]) -> dict[str, Values]:
    """Each facet's likeliest value, or all the bins of a range."""
    state: dict[str, Values] = dict.fromkeys(now.dontknow, DONTKNOW)
    for name, values in now.values.items():
        chances = [now.chances[name, value] for value in values]
        is_run = name in ranges and len(values) > 1
        state[name] = values if is_run else values[chances.index(max(chances))]
    return state
