"""Keeps each trained part on disk, so that none is ever trained twice."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from inspect import signature
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from filelock import FileLock
from pydantic import BaseModel
from safetensors.torch import load_model, save_model
from torch import Tensor, nn

from trainer.common import storage
from trainer.common.progress import Progress, quietly
from trainer.core.code import Code, source_digest
from trainer.core.older_runs import LATER_WEIGHTS
from trainer.core.tensors import DatasetTensors
from trainer.errors import InputError
from trainer.fitting import seeded
from trainer.language.templates import TemplateSet
from trainer.settings import TrainSettings

T = TypeVar("T")
Model = TypeVar("Model", bound=nn.Module)
Parts = dict[str, Path]  # an agent's folders, by their names in a run

PART = "trained part"
TRACKER, LIVE_TRACKER, RECOMMENDER, POLICY = "tracker", "live-tracker", "recommender", "policy"
WEIGHTS, LOG = "weights.safetensors", "log.json"


class PartLog(BaseModel):
    seconds: float = 0
    curves: dict[str, list[float]] = {}  # each stage's figure on dev, round by round


class Inputs:
    """A dataset and its templates, and what this process has made of them."""

    def __init__(self, data: DatasetTensors, templates: TemplateSet) -> None:
        self.data, self.templates = data, templates
        self._made: dict[object, Any] = {}

    def once(self, key: object, make: Callable[[], T]) -> T:
        if key not in self._made:
            with seeded(0):  # or later draws would depend on whether it had been made before
                self._made[key] = make()
        return self._made[key]


class PartCache(Inputs):
    """Each part is named by all that it depends on and seeded on its own, so a part found on disk
    is the part that would have been trained. That is how work is reused, and resumed."""

    def __init__(
        self,
        data: DatasetTensors,
        templates: TemplateSet,
        folder: Path,
        progress: Progress = quietly,
    ) -> None:
        super().__init__(data, templates)
        self.folder, self.progress = folder, progress
        self._inputs = [data.dataset.fingerprint, templates.model_dump_json()]

    def part(
        self,
        name: str,
        settings: TrainSettings,
        code: Sequence[Code],
        needs: Sequence[object],
        build: Callable[[Path, Progress], object],
    ) -> Path:
        """The folder of the part that depends on `code`, `needs` and `build`, which fills it."""
        source = source_digest(build, *code)
        identity = json.dumps([self._inputs, settings.seed, settings.quick, source, needs])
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

    def model(
        self,
        kind: Callable[..., Model],
        config: BaseModel,
        settings: TrainSettings,
        needs: Sequence[object],
        train: Callable[[Model, Progress], object],
    ) -> Path:
        """The part for a model, shared by all agents that construct its class alike."""

        def build(folder: Path, progress: Progress) -> None:
            model = construct(kind, self.data, config)
            before = _unsaved(model)
            train(model, progress)
            if lost := [name for name, x in _unsaved(model).items() if x is not before.get(name)]:
                raise InputError(
                    f"{kind.__name__}.{lost[0]} was learned, but a run stores only parameters and "
                    "buffers; make it one with `register_buffer`"
                )
            save_weights(model, folder)

        return self.part(
            kind.__name__, settings, [kind, train], [repr(_arguments(kind, config)), *needs], build
        )


def construct(kind: Callable[..., Model], data: DatasetTensors, config: BaseModel) -> Model:
    return kind(data, **_arguments(kind, config)).to(data.device)


def _arguments(kind: Callable[..., object], config: BaseModel) -> dict[str, object]:
    """After the data, a model is given its agent's `config`, or those fields that it names."""
    offered = dict(config) | {"config": config}
    _, *named = signature(kind).parameters.values()
    if unknown := [p.name for p in named if p.name not in offered and p.default is p.empty]:
        raise InputError(
            f"{kind.__name__} takes {unknown[0]}, which is not one of {', '.join(offered)}; "
            "name fields of the agent's `Config` one by one"
        )
    return {each.name: offered[each.name] for each in named if each.name in offered}


def _unsaved(model: nn.Module) -> dict[str, object]:
    numbers = int | float | np.ndarray | Tensor
    return {
        name: x
        for name, x in vars(model).items()
        if isinstance(x, numbers) and name != "training" and not name.startswith("_")
    }


def load_fixed(
    kind: Callable[..., Model], data: DatasetTensors, config: BaseModel, folder: Path
) -> Model:
    with seeded(0):  # leaves the caller's random stream where it was
        model = construct(kind, data, config)
    load_weights(model, folder)
    return model.eval().requires_grad_(False)


def save_weights(model: nn.Module, folder: Path) -> None:
    save_model(model, str(folder / WEIGHTS))


def load_weights(model: nn.Module, folder: Path) -> None:
    try:
        missing, unknown = load_model(model, folder / WEIGHTS, strict=False)
        fits = not unknown and set(missing) <= LATER_WEIGHTS
    except RuntimeError:  # their shapes differ
        fits = False
    if not fits:
        raise InputError(
            f"{folder}: these weights do not fit {type(model).__name__} as it is now written; "
            "train the agent again"
        )


def read_log(folder: Path) -> PartLog:
    return PartLog.model_validate_json((folder / LOG).read_bytes())
