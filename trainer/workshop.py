"""Trains an agent's parts, and keeps each on disk so that none is ever trained twice."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock
from pydantic import BaseModel
from safetensors.torch import load_model, save_model

from trainer.agent import Agent
from trainer.common import storage
from trainer.common.progress import Progress, quietly
from trainer.core.fitting import seeded
from trainer.core.tensors import DatasetTensors
from trainer.data.dataset import Dataset, Split
from trainer.language.templates import TemplateSet
from trainer.language.turns import Turn, into_dialogues
from trainer.policies.learning import fit_policy, make_policy
from trainer.recommenders.base import Recommender
from trainer.recommenders.lesson import RecommenderLesson
from trainer.recommenders.registry import RECOMMENDERS
from trainer.settings import IMPATIENT, TrainSettings
from trainer.simulation.simulator import Simulator
from trainer.trackers.base import Tracker, TrackerLesson
from trainer.trackers.lstm import LstmTracker
from trainer.trackers.registry import TRACKERS
from trainer.trackers.simulated import simulated_lesson

PART = "trained part"
WEIGHTS, LOG = "weights.safetensors", "log.json"
# Raise a part's number with any change to what it learns, so that kept ones are not reused.
REVISIONS = {"lstm": 2, "matcher": 3, "posterior": 2}


class PartLog(BaseModel):
    seconds: float = 0
    curves: dict[str, list[float]] = {}  # each stage's figure on dev, round by round


class Workshop:
    """Each part is named by all that it depends on and seeded on its own, so a part found on disk
    is the part that would have been trained. That is how work is reused, and resumed."""

    def __init__(
        self,
        dataset: Dataset,
        templates: TemplateSet,
        folder: Path,
        device: torch.device,
        progress: Progress = quietly,
    ) -> None:
        self.data = DatasetTensors(dataset, device)
        self.templates, self.folder, self.progress = templates, folder, progress
        self._inputs = [dataset.fingerprint, templates.model_dump_json()]
        self._trackers: dict[Path, Tracker] = {}
        self._simulators: dict[tuple[Any, ...], Simulator] = {}

    def tracker_folder(self, settings: TrainSettings) -> Path:
        name, accuracy = settings.recipe.tracker, settings.tracker_accuracy

        def build(folder: Path, progress: Progress) -> None:
            lesson = self._tracker_lesson(settings, True, progress)
            tracker = LstmTracker.fit(lesson, accuracy) if accuracy else TRACKERS[name].fit(lesson)
            tracker.save(folder)

        return self.part(name, settings, [settings.user.typos, accuracy], build)

    def live_tracker_folder(self, settings: TrainSettings, turns: Sequence[Turn]) -> Path:
        """The tracker for people, which has also learned the held-out language and real `turns`.

        The measured tracker does not see those turns, since test templates may come from them.
        """

        def build(folder: Path, progress: Progress) -> None:
            def renamed(stage: str, done: float, score: float | None) -> None:
                progress(f"{stage}, all templates", done, score)

            lesson = self._tracker_lesson(settings, False, renamed)
            self.tracker(settings).extended(replace(lesson, real=into_dialogues(turns))).save(
                folder
            )

        needs = [self.tracker_folder(settings).name, *(turn.model_dump() for turn in turns)]
        return self.part("live", settings, needs, build)

    def _tracker_lesson(
        self, settings: TrainSettings, held_out: bool, progress: Progress
    ) -> TrackerLesson:
        lesson = simulated_lesson(
            settings.recipe.tracker,
            self.data.dataset,
            self.templates,
            held_out,
            settings.user.typos,
            settings.seed,
        )
        return replace(lesson, quick=settings.quick, device=self.data.device, progress=progress)

    def tracker(self, settings: TrainSettings) -> Tracker:
        folder = self.tracker_folder(settings)
        if folder not in self._trackers:
            kind = TRACKERS[settings.recipe.tracker]
            self._trackers[folder] = kind.load(folder, self.data.ontology, self.data.device)
        return self._trackers[folder]

    def simulator(self, settings: TrainSettings, language: Split) -> Simulator:
        key = self.tracker_folder(settings), language
        if key not in self._simulators:
            tracker = self.tracker(settings)
            self._simulators[key] = Simulator(
                self.data, tracker, self.templates, language, settings.user, settings.seed
            )
        return self._simulators[key].with_user(settings.user)

    def recommender_folder(self, settings: TrainSettings, name: str) -> Path:
        # Of a user, only what is said and which pairs are liked matter to a recommender.
        speech = settings.user.model_dump(include={"min_rating", "recall", "confusion", "typos"})
        settings = settings.but(user=IMPATIENT.but(**speech), tracker_accuracy=None)

        def build(folder: Path, progress: Progress) -> None:
            simulator = self.simulator(settings, Split.DEV)
            recommender = RECOMMENDERS[name](self.data).to(self.data.device)
            recommender.fit(
                RecommenderLesson(self.data, simulator, settings.seed, settings.quick, progress)
            )
            save_model(recommender, str(folder / WEIGHTS))

        return self.part(name, settings, [self.tracker_folder(settings).name, speech], build)

    def recommender(self, settings: TrainSettings, name: str) -> Recommender:
        return load_recommender(name, self.recommender_folder(settings, name), self.data)

    def policy_folder(self, settings: TrainSettings) -> Path:
        recipe = settings.recipe
        tracker = self.tracker_folder(settings)
        recommender = self.recommender_folder(settings, recipe.recommender)

        def build(folder: Path, progress: Progress) -> None:
            agent = self._untrained(settings)
            fit_policy(agent, self.simulator(settings, Split.DEV), settings, progress)
            save_model(agent.policy, str(folder / WEIGHTS))

        needs = [tracker.name, recommender.name, *settings.choices]
        return self.part(recipe.policy, settings, needs, build)

    def agent(self, settings: TrainSettings) -> Agent:
        folder, agent = self.policy_folder(settings), self._untrained(settings)
        load_model(agent.policy, folder / WEIGHTS)
        return agent

    def _untrained(self, settings: TrainSettings) -> Agent:
        recipe = settings.recipe
        recommender = self.recommender(settings, recipe.recommender)
        policy = make_policy(recipe.policy, self.data)
        return Agent(self.tracker(settings), recommender, policy, recipe.hide_seen)

    def part(
        self,
        name: str,
        settings: TrainSettings,
        needs: list[Any],
        build: Callable[[Path, Progress], None],
    ) -> Path:
        """The folder of the part that depends on `needs`, filled by `build` if it is new."""
        needs = [*needs, REVISIONS[name]] if name in REVISIONS else needs
        identity = json.dumps([self._inputs, settings.seed, settings.quick, needs])
        folder = self.folder / f"{name}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
        if folder.exists():
            return folder
        log = PartLog()

        def record(stage: str, done: float, score: float | None) -> None:
            if score is not None:
                log.curves.setdefault(stage, []).append(score)
            self.progress(stage, done, score)

        with FileLock(self.folder / ".locks" / folder.name):  # another process may be building it
            if not folder.exists():
                started = time.perf_counter()
                with storage.writing_folder(folder, PART) as draft, seeded(settings.seed):
                    build(draft, record)
                    log.seconds = time.perf_counter() - started
                    (draft / LOG).write_text(log.model_dump_json(), encoding="utf-8")
        return folder


def load_recommender(name: str, folder: Path, data: DatasetTensors) -> Recommender:
    with seeded(0):  # leaves the caller's random stream where it was
        recommender = RECOMMENDERS[name](data)
    load_model(recommender, folder / WEIGHTS)
    return recommender.to(data.device).eval().requires_grad_(False)


def read_log(folder: Path) -> PartLog:
    return PartLog.model_validate_json((folder / LOG).read_bytes())
