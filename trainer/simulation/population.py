"""Where batches of one kind of simulated user come from."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np

from trainer.core.tensors import ANONYMOUS, DatasetTensors
from trainer.data.dataset import Pairs, Split
from trainer.data.ontology import Indices
from trainer.errors import InputError
from trainer.settings import UserSettings
from trainer.simulation.users import Users
from trainer.trackers.base import Reading

SCORES_AT_ONCE = 2**21  # dialogues times items; larger batches fall out of a processor's cache
ANONYMOUS_SHARE = 0.15  # of the dialogues in which a history-reading agent practises


class Population(ABC):
    reading: Reading = None  # of all that these users can say, by the agent's tracker

    def __init__(self, data: DatasetTensors, user: UserSettings) -> None:
        self.data, self.user = data, user
        self.batch = max(64, SCORES_AT_ONCE // data.n_items)

    @abstractmethod
    def meet(self, split: Split, dialogues: int, seed: int) -> Iterator[Users]:
        """Batches of users, the same for the same seed. A pair recurs only after all others."""

    @abstractmethod
    def partners(
        self, reads_history: bool, hides_seen: bool, batch: int, rng: np.random.Generator
    ) -> Iterator[Users]:
        """Endless batches for such an agent to practise with."""

    def with_user(self, user: UserSettings) -> Self:
        """A user who behaves differently, but has the same sentences, typos included."""
        other = copy(self)
        other.user = user
        return other

    def targets(self, split: Split) -> Pairs:
        """The pairs of `split` that this kind of user may be looking for."""
        return self.data.dataset.pairs[split][self.target_rows(split)]

    def target_rows(self, split: Split) -> Indices:
        pairs = self.data.dataset.pairs[split]
        # On a scale that ends below the minimum, such as 0 and 1, the top rating is a liking.
        top = np.nan_to_num(self.data.dataset.pairs[Split.TRAIN].ratings, nan=np.inf).max()
        liked = np.flatnonzero(pairs.are_liked(min(self.user.min_rating, top)))
        if not len(liked):
            raise InputError(
                f"{self.data.dataset.folder}: no {split} pair is rated {self.user.min_rating:g} "
                "or more; add ratings or lower --min-rating"
            )
        return liked

    def drawn_rows(self, split: Split, dialogues: int, rng: np.random.Generator) -> Indices:
        return np.resize(rng.permutation(self.target_rows(split)), dialogues)


def with_strangers(pairs: Pairs, rng: np.random.Generator) -> Pairs:
    strangers = rng.random(len(pairs)) < ANONYMOUS_SHARE
    return replace(pairs, users=np.where(strangers, ANONYMOUS, pairs.users))
