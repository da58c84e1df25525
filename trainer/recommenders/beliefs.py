"""What recommenders learn from: negatives, and beliefs about items."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from trainer.common.progress import Progress
from trainer.core.parts import PartCache
from trainer.data.dataset import Split
from trainer.data.ontology import Indices
from trainer.recommenders.base import Recommender
from trainer.recommenders.training import TrainingData
from trainer.settings import IMPATIENT, TrainSettings
from trainer.simulation.game import FacetGame
from trainer.trackers.parts import TrackerConfig, fit_tracker, load_tracker

NEGATIVES = 5
LONGEST_DIALOGUE = 7  # facets known, in the beliefs trained on
BELIEF_WIDTH = 12  # a belief is stored as its largest entries
STORED_BELIEFS = 150_000


@dataclass(frozen=True)
class SparseBeliefs:
    values: Tensor  # [..., BELIEF_WIDTH] value indices
    weights: Tensor

    def __getitem__(self, rows: slice | tuple[Tensor, Tensor]) -> "SparseBeliefs":
        return SparseBeliefs(self.values[rows], self.weights[rows])

    def times(self, matrix: Tensor) -> Tensor:
        """The product of the beliefs with `matrix` [values, width]."""
        return nn.functional.embedding_bag(
            self.values, matrix, mode="sum", per_sample_weights=self.weights
        )


class RecommenderData(TrainingData[FacetGame]):
    """Its game speaks the dev split's language to the trained tracker."""

    def with_negatives(self, items: Indices, by_frequency: bool = False) -> Tensor:
        """[pairs, 1 + NEGATIVES]: each item, then items drawn evenly or by frequency to the 3/4."""
        shape = len(items), NEGATIVES
        if by_frequency:
            negatives = self._frequency_steps.searchsorted(self.rng.random(shape))
        else:
            negatives = self.rng.integers(self.data.n_items, size=shape)
        return self.data.tensor(np.column_stack([items, negatives]))

    @cached_property
    def _negative_weights(self) -> np.ndarray:
        return np.bincount(self.liked.items, minlength=self.data.n_items).clip(1) ** 0.75

    @cached_property
    def _frequency_steps(self) -> np.ndarray:
        steps = self._negative_weights.cumsum()
        return steps / steps[-1]

    @cached_property
    def log_negative_odds(self) -> Tensor:
        """[items]: the log of how much more often than the average each is a negative."""
        return (
            self.data.tensor(self._negative_weights / self._negative_weights.mean()).log().float()
        )

    def beliefs_about(self, items: Indices) -> SparseBeliefs:
        """For each item, the tracker's belief at some turn of some dialogue about it."""
        stored = self._stored_beliefs
        moments = self.rng.integers(stored.values.shape[1], size=len(items))
        return stored[self.data.tensor(items), self.data.tensor(moments)]

    @cached_property
    def dev_beliefs(self) -> SparseBeliefs:
        """From dialogues of their own: a model can learn the stored ones by heart."""
        heard = self._simulated_beliefs(self.dev.items)
        count, turns, _ = heard.values.shape
        moments = self.data.tensor(self.rng.integers(turns, size=count))
        return heard[self.data.tensor(np.arange(count)), moments]

    @cached_property
    def _stored_beliefs(self) -> SparseBeliefs:
        """[items, moments, BELIEF_WIDTH]. What is said depends on the item and not on the user."""
        count, turns = self.data.n_items, min(LONGEST_DIALOGUE, self.data.n_facets)
        repeats = int(np.clip(STORED_BELIEFS // (count * turns), 1, 2 if self.quick else 8))
        heard = self._simulated_beliefs(np.arange(count).repeat(repeats))
        shape = count, repeats * turns, -1
        return SparseBeliefs(heard.values.view(shape), heard.weights.view(shape))

    def _simulated_beliefs(self, targets: Indices) -> SparseBeliefs:
        """[targets, turns, BELIEF_WIDTH]: through one dialogue about each target."""
        turns = min(LONGEST_DIALOGUE, self.data.n_facets)
        width = min(BELIEF_WIDTH, self.data.n_values)
        values, weights = [], []
        for items in np.array_split(targets, -(-len(targets) // 2048)):
            beliefs = self.game.beliefs(items, turns, self.rng)
            tops = [belief.values.topk(width) for belief in beliefs]
            values.append(torch.stack([top.indices for top in tops], dim=1))
            weights.append(torch.stack([top.values for top in tops], dim=1))
        return SparseBeliefs(torch.cat(values), torch.cat(weights))


def fit_recommender(
    cache: PartCache,
    settings: TrainSettings,
    kind: Callable[..., Recommender],
    config: TrackerConfig,
) -> Path:
    """Its part, trained on the beliefs of the config's tracker."""
    # Of a user, only what is said and which pairs are liked matter to a recommender.
    speech = settings.user.model_dump(include={"min_rating", "recall", "confusion", "typos"})
    folder = fit_tracker(cache, settings, config.tracker)

    def train(recommender: Recommender, progress: Progress) -> None:
        reader, user = load_tracker(cache, config.tracker, folder), IMPATIENT.but(**speech)
        game = FacetGame(cache, reader, user, Split.DEV, settings.seed)
        recommender.fit(RecommenderData(game, settings.seed, settings.quick, progress))

    return cache.model(kind, config, settings, [folder.name, speech], train)
