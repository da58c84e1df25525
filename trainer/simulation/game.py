"""The facet game: a user who speaks one split's language to one tracker, and is shown one list."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import torch

from trainer.core.game import Game, Reading, with_strangers
from trainer.core.parts import Inputs
from trainer.core.tensors import ANONYMOUS
from trainer.data.dataset import Pairs, Split
from trainer.data.ontology import Indices
from trainer.evaluation.dialogues import summarize
from trainer.language.phrasebook import Phrasebook
from trainer.settings import FACETS, UserSettings
from trainer.simulation.repertoire import Repertoire
from trainer.simulation.users import SimulatedUsers
from trainer.trackers.base import Belief, Tracker


class FacetGame(Game):
    rules, users_class = FACETS, SimulatedUsers

    def __init__(
        self, inputs: Inputs, tracker: Tracker, user: UserSettings, language: Split, seed: int
    ) -> None:
        super().__init__(inputs.data, user)

        @torch.no_grad()
        def hear() -> tuple[Repertoire, Reading]:
            phrasebook = Phrasebook(self.data.ontology, inputs.templates, language)
            said = Repertoire(
                self.data.catalog, phrasebook, user.typos, np.random.default_rng(seed)
            )
            return said, tracker.read(said.utterances)

        # Reading all that can be said is slow, so users with the same sentences share a reading.
        self.repertoire, self.reading = inputs.once((tracker, language, user.typos, seed), hear)
        self.tracker = tracker

    def users(self, pairs: Pairs, rng: np.random.Generator) -> SimulatedUsers:
        catalog, device = self.data.catalog, self.data.device
        return self.users_class(pairs, catalog, self.repertoire, self.user, rng, device)

    def meet(self, split: Split, dialogues: int, seed: int) -> Iterator[SimulatedUsers]:
        rng = np.random.default_rng(seed)
        pairs = self.data.dataset.pairs[split][self.drawn_rows(split, dialogues, rng)]
        for start in range(0, dialogues, self.batch):
            yield self.users(pairs[start : start + self.batch], rng)

    def partners(
        self, reads_history: bool, hides_seen: bool, batch: int, rng: np.random.Generator
    ) -> Iterator[SimulatedUsers]:
        targets = self.targets(Split.DEV if reads_history or hides_seen else Split.TRAIN)
        while True:
            pairs = targets[rng.integers(len(targets), size=batch)]
            yield self.users(with_strangers(pairs, rng) if reads_history else pairs, rng)

    def summarize(self, outcomes: pd.DataFrame) -> dict[str, Any]:
        return summarize(outcomes)

    def dev_score(self, outcomes: pd.DataFrame) -> float:
        return float(outcomes["return"].mean())

    def beliefs(self, items: Indices, turns: int, rng: np.random.Generator) -> Iterator[Belief]:
        """The tracker's beliefs as one facet of `items` after another comes up."""
        pairs = Pairs(
            np.full_like(items, ANONYMOUS), items, np.full(len(items), np.nan, np.float32)
        )
        return self.beliefs_of(self.users(pairs, rng), turns)

    def beliefs_of(self, users: SimulatedUsers, turns: int) -> Iterator[Belief]:
        memory = self.tracker.start(len(users.opening))
        for turn in range(turns):
            with torch.no_grad():
                memory = self.tracker.update(memory, self.reading, users.volunteer(turn))
                belief = self.tracker.belief(memory)
            yield belief
