"""What every tracker does.

Text is read once and apart from any dialogue, so that a simulation reads its user's whole
repertoire in advance and then steps through tensors alone. A live chat reads one sentence.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Protocol, Self

import torch
from torch import Tensor

from trainer.common.progress import Progress, quietly
from trainer.core.game import Reading
from trainer.data.ontology import Ontology
from trainer.language.schemas import SchemaMix
from trainer.language.turns import Turn, Values


@dataclass(frozen=True)
class Utterance:
    """A user's turn without its labels."""

    text: str
    agent: str = ""
    requested: tuple[str, ...] = ()
    offered: Mapping[str, Values] = field(default_factory=dict)

    @classmethod
    def of(cls, turn: Turn) -> Self:
        return cls(turn.text, turn.agent, tuple(turn.requested), turn.offered)


@dataclass(frozen=True)
class Belief:
    """Probabilities of what users have said so far."""

    values: Tensor  # [dialogues, values]: asked for; all bins of a range can be near 1 at once
    stated: Tensor  # [dialogues, facets]: some value of the facet was asked for
    dontknow: Tensor  # [dialogues, facets]: the user has no view; with `stated`, at most 1
    excluded: Tensor  # [dialogues, values]: refused

    def __getitem__(self, rows: Tensor | slice) -> "Belief":
        return Belief(*(part[rows] for part in vars(self).values()))


@dataclass(frozen=True)
class TrackerData:
    """What a tracker learns from: labelled dialogues, and other ways to say values."""

    ontology: Ontology
    train: Sequence[Sequence[Turn]]
    dev: Sequence[Sequence[Turn]]  # for stopping and calibration
    aliases: Mapping[tuple[str, str], Sequence[str]] = field(default_factory=dict)
    seed: int = 0
    enough_accuracy: float = 0.9995  # of dev turns; a tracker that trains in rounds stops there
    quick: bool = False  # trade some accuracy for time
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    progress: Progress = quietly
    real: Sequence[Sequence[Turn]] = ()  # with people, beside a simulated `train`: none is skipped


class Tracker(Protocol):
    # The acts that it can represent, and how many simulated dialogues it wants for each value.
    TRAINING_MIX: ClassVar[tuple[SchemaMix, int]]

    @classmethod
    def fit(cls, training: TrackerData) -> Self: ...

    def extended(self, training: TrackerData) -> Self:
        """A new tracker that also knows this training's language and aliases."""

    def save(self, folder: Path) -> None:
        """Write JSON and safetensors files into an existing folder."""

    @classmethod
    def load(cls, folder: Path, ontology: Ontology, device: torch.device) -> Self: ...

    def read(self, utterances: Sequence[Utterance]) -> Reading: ...

    def start(self, dialogues: int) -> Tensor:
        """The memory [dialogues, ...] before anything is said."""

    def update(self, memory: Tensor, reading: Reading, rows: Tensor) -> Tensor:
        """The memory once each dialogue has heard its row of `reading`. Inputs stay as they are."""

    def belief(self, memory: Tensor) -> Belief: ...
