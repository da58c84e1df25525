"""The matcher, behind the trackers' protocol."""

import itertools
import math
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import torch
from pydantic import BaseModel
from safetensors.numpy import load_file, save_file
from torch import Tensor

from trainer.data.ontology import Ontology
from trainer.errors import reading
from trainer.language.schemas import SchemaMix
from trainer.trackers.base import Belief, TrackerData, Utterance
from trainer.trackers.matcher.describer import Describer
from trainer.trackers.matcher.examples import TurnInContext, distinct_turns, examples_of
from trainer.trackers.matcher.meaning import Decoder, Reading
from trainer.trackers.matcher.primer import Primer
from trainer.trackers.matcher.scorer import Scorer
from trainer.trackers.matcher.vocabulary import Vocabulary

SETTINGS, WEIGHTS = "matcher.json", "matcher.safetensors"
STAGE = "Tracker"
TURNS_PER_FACET = 1000  # of the distinct turns
LEAST_TURNS = 6000
PRIMER_TURNS = 5000
PRIMER_WEIGHT = 0.3  # of a primer's turn, beside one of the data's
REAL_WEIGHT = 8  # of a person's turn, beside a simulated one
BATCH = 2000  # utterances whose features are held at once


class _Saved(BaseModel):
    vocabulary: Vocabulary
    features: list[str]
    sharpness: float


class MatcherTracker:
    """A memory is the wanted values, the refused ones, stated facets and shrugs, end to end."""

    TRAINING_MIX: ClassVar = SchemaMix(), 5

    def __init__(
        self, ontology: Ontology, vocabulary: Vocabulary, scorer: Scorer, device: torch.device
    ) -> None:
        self._ontology, self._device = ontology, device
        self._vocabulary, self._scorer = vocabulary, scorer
        self._describer = Describer(ontology, vocabulary)
        self._decoder = Decoder(ontology, device)
        self._sizes = [ontology.n_values] * 2 + [ontology.n_facets] * 2
        owners = torch.as_tensor(ontology.facet_of_value, device=device)
        self._owner = torch.eye(ontology.n_facets, device=device)[owners]  # [values, facets]

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        """A3C's processes get a tracker built afresh, since its caches cannot be sent."""
        return type(self), (self._ontology, self._vocabulary, self._scorer, self._device)

    @classmethod
    def fit(cls, training: TrackerData) -> Self:
        return cls._trained(training, Vocabulary(), Scorer.untrained())

    def extended(self, training: TrackerData) -> Self:
        # The temperature stays: this data's dev part may hold no language that is new.
        return self._trained(replace(training, dev=[]), self._vocabulary, self._scorer)

    @classmethod
    def _trained(cls, training: TrackerData, vocabulary: Vocabulary, scorer: Scorer) -> Self:
        ontology, rng = training.ontology, random.Random(training.seed)
        share = 0.5 if training.quick else 1
        limit = int(share * max(LEAST_TURNS, TURNS_PER_FACET * ontology.n_facets))
        train = distinct_turns(rng.sample(training.train, len(training.train)), limit)
        real = distinct_turns(training.real, limit=math.inf)
        training.progress(STAGE, 0, None)
        turns = [turn for turn, _ in [*real, *train]]
        vocabulary = vocabulary.extended(ontology, turns, training.aliases, insist_on=len(real))
        describer = Describer(ontology, vocabulary)
        training.progress(STAGE, 0.2, None)
        primer = Primer(ontology, vocabulary.aliases_by_value, rng)
        primed = (TurnInContext(primer.turn(), {}) for _ in range(int(share * PRIMER_TURNS)))
        examples = [
            *examples_of(ontology, describer, real, REAL_WEIGHT),
            *examples_of(ontology, describer, train),
            *examples_of(ontology, describer, primed, PRIMER_WEIGHT),
        ]
        training.progress(STAGE, 0.6, None)
        dev = list(examples_of(ontology, describer, distinct_turns(training.dev, limit // 4)))
        scorer = scorer.trained(examples).calibrated(dev)
        training.progress(STAGE, 1, None)
        return cls(ontology, vocabulary, scorer, training.device)

    def save(self, folder: Path) -> None:
        scorer = self._scorer
        saved = _Saved(
            vocabulary=self._vocabulary, features=list(scorer.columns), sharpness=scorer.sharpness
        )
        (folder / SETTINGS).write_text(saved.model_dump_json(), encoding="utf-8")
        save_file({"weights": np.ascontiguousarray(scorer.weights)}, folder / WEIGHTS)

    @classmethod
    def load(cls, folder: Path, ontology: Ontology, device: torch.device) -> Self:
        with reading(folder / SETTINGS):
            saved = _Saved.model_validate_json((folder / SETTINGS).read_bytes())
        columns = {name: column for column, name in enumerate(saved.features)}
        scorer = Scorer(columns, load_file(folder / WEIGHTS)["weights"], saved.sharpness)
        return cls(ontology, saved.vocabulary, scorer, device)

    def read(self, utterances: Sequence[Utterance]) -> Reading:
        turns = []
        for start in range(0, len(utterances), BATCH):
            described = list(map(self._describer.describe, utterances[start : start + BATCH]))
            choices = list(itertools.chain.from_iterable(turn.choices for turn in described))
            rows = iter(self._scorer.probabilities(choices).tolist())
            turns += [self._decoder.meaning(decisions, rows) for decisions in described]
        return self._decoder.reading(turns)

    def start(self, dialogues: int) -> Tensor:
        return torch.zeros(dialogues, sum(self._sizes), device=self._device)

    def update(self, memory: Tensor, reading: Reading, rows: Tensor) -> Tensor:
        values, (wants, refuses) = reading.values[rows], reading.stances[rows].unbind(2)
        states, shrugs, replaces = reading.facets[rows].unbind(2)
        memory = memory.clone()
        now = self.belief(memory)  # views, through which the copy is changed
        now.values.mul_((1 - replaces).clamp(min=0) @ self._owner.T)
        # Changes are added, so that the padding, which repeats value 0, changes nothing.
        wanted, refused = now.values.gather(1, values), now.excluded.gather(1, values)
        now.values.scatter_add_(1, values, (wants + wanted * (1 - refuses)).clamp(max=1) - wanted)
        now.excluded.scatter_add_(1, values, refuses.maximum(refused * (1 - wants)) - refused)
        silent = (1 - states - shrugs).clamp(min=0)
        # A facet whose only value has just been refused is open again.
        now.stated.copy_((states + silent * now.stated).minimum(now.values @ self._owner))
        now.dontknow.mul_(silent).add_(shrugs)
        return memory

    def belief(self, memory: Tensor) -> Belief:
        values, excluded, stated, dontknow = memory.split(self._sizes, dim=1)
        return Belief(values=values, stated=stated, dontknow=dontknow, excluded=excluded)
