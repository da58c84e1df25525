"""One kind of user, speaking one split's language to one tracker."""

from collections.abc import Iterator
from copy import copy
from typing import Self

import numpy as np
import torch

from trainer.data.dataset import Pairs, Split
from trainer.data.ontology import Indices
from trainer.errors import InputError
from trainer.language.phrasebook import Phrasebook
from trainer.language.templates import TemplateSet
from trainer.settings import UserSettings
from trainer.simulation.repertoire import Repertoire
from trainer.simulation.users import SimulatedUsers
from trainer.tensors import ANONYMOUS, DatasetTensors
from trainer.trackers.base import Belief, Tracker

SCORES_AT_ONCE = 2**21  # dialogues times items; larger batches fall out of a processor's cache


class Simulator:
    @torch.no_grad()
    def __init__(
        self,
        data: DatasetTensors,
        tracker: Tracker,
        templates: TemplateSet,
        language: Split,
        user: UserSettings,
        seed: int,
    ) -> None:
        self.data, self.tracker, self.user = data, tracker, user
        phrasebook = Phrasebook(data.ontology, templates, language)
        rng = np.random.default_rng(seed)
        self.repertoire = Repertoire(data.catalog, phrasebook, user.typos, rng)
        self.reading = tracker.read(self.repertoire.utterances)

    def with_user(self, user: UserSettings) -> Self:
        """The same sentences, typos included, from a user who behaves differently."""
        other = copy(self)
        other.user = user
        return other

    def targets(self, split: Split) -> Pairs:
        """The pairs of `split` that this kind of user may be looking for."""
        pairs = self.data.dataset.pairs[split]
        # On a scale that ends below the minimum, such as 0 and 1, the top rating is a liking.
        top = np.nan_to_num(self.data.dataset.pairs[Split.TRAIN].ratings, nan=np.inf).max()
        liked = pairs.rated_at_least(min(self.user.min_rating, top))
        if not len(liked):
            raise InputError(
                f"{self.data.dataset.folder}: no {split} pair is rated {self.user.min_rating:g} "
                "or more; add ratings or lower --min-rating"
            )
        return liked

    def users(self, pairs: Pairs, rng: np.random.Generator) -> SimulatedUsers:
        catalog, device = self.data.catalog, self.data.device
        return SimulatedUsers(pairs, catalog, self.repertoire, self.user, rng, device)

    def meet(self, split: Split, dialogues: int, seed: int) -> Iterator[SimulatedUsers]:
        """Batches of users, the same for the same seed. A pair recurs only after all others."""
        rng, pairs = np.random.default_rng(seed), self.targets(split)
        chosen = np.resize(rng.permutation(len(pairs)), dialogues)
        size = max(64, SCORES_AT_ONCE // self.data.n_items)
        for start in range(0, dialogues, size):
            yield self.users(pairs[chosen[start : start + size]], rng)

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
