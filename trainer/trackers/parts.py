"""Trackers as an agent's trained parts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from trainer.common.progress import Progress
from trainer.core.agent import AgentConfig
from trainer.core.parts import Inputs, PartCache
from trainer.language.turns import Turn, into_dialogues
from trainer.settings import TrackerName, TrainSettings
from trainer.trackers.base import Tracker, TrackerData
from trainer.trackers.registry import TRACKERS
from trainer.trackers.simulated import simulated_data


class TrackerConfig(AgentConfig):
    """Of an agent that has a tracker."""

    tracker: TrackerName = "matcher"
    tracker_accuracy: float | None = None  # stop the `lstm` tracker early, at this on dev


def load_tracker(inputs: Inputs, name: str, folder: Path) -> Tracker:
    data = inputs.data
    return inputs.once(folder, lambda: TRACKERS[name].load(folder, data.ontology, data.device))


def fit_tracker(
    cache: PartCache, settings: TrainSettings, name: str, accuracy: float | None = None
) -> Path:
    """The tracker that is measured. It has not seen dev or test language."""

    def build(folder: Path, progress: Progress) -> None:
        training = _training(cache, settings, name, True, progress)
        training = replace(training, enough_accuracy=accuracy or training.enough_accuracy)
        TRACKERS[name].fit(training).save(folder)

    return cache.part(name, settings, [], [settings.user.typos, accuracy], build)


def fit_live_tracker(
    cache: PartCache, settings: TrainSettings, name: str, measured: Path, turns: Sequence[Turn]
) -> Path:
    """The tracker for people, which has also learned the held-out language and real `turns`.

    The measured tracker does not see those turns, since test templates may come from them.
    """

    def build(folder: Path, progress: Progress) -> None:
        def renamed(stage: str, done: float, score: float | None) -> None:
            progress(f"{stage}, all templates", done, score)

        training = replace(_training(cache, settings, name, False, renamed), real=dialogues)
        load_tracker(cache, name, measured).extended(training).save(folder)

    dialogues = into_dialogues(turns)
    needs = [measured.name, *(turn.model_dump() for turn in turns)]
    return cache.part("live", settings, [], needs, build)


def _training(
    cache: PartCache, settings: TrainSettings, name: str, held_out: bool, progress: Progress
) -> TrackerData:
    data, user = cache.data, settings.user
    training = simulated_data(
        TRACKERS[name], data.dataset, cache.templates, held_out, user.typos, settings.seed
    )
    return replace(training, quick=settings.quick, device=data.device, progress=progress)
