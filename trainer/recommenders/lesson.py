"""What recommenders learn from: rated pairs, and beliefs about their items."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from trainer.data.dataset import Pairs, Split
from trainer.data.ontology import Indices
from trainer.evaluation.ranking import reciprocal_ranks, target_ranks
from trainer.fitting import Schedule, descend, fit_to_plateau
from trainer.progress import Progress
from trainer.simulation.simulator import Simulator
from trainer.tensors import DatasetTensors

BATCH = 4096
NEGATIVES = 5
LONGEST_DIALOGUE = 7  # facets known, in the beliefs trained on
BELIEF_WIDTH = 12  # a belief is stored as its largest entries
STORED_BELIEFS = 150_000
DEV_PAIRS = 6000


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


class RecommenderLesson:
    def __init__(
        self,
        data: DatasetTensors,
        simulator: Simulator,  # speaks the dev split's language to the trained tracker
        seed: int,
        quick: bool,
        progress: Progress,
    ) -> None:
        self.data, self.simulator, self.quick, self.progress = data, simulator, quick, progress
        self.rng = np.random.default_rng(seed)
        self.rated = data.dataset.pairs[Split.TRAIN]
        self.liked = simulator.targets(Split.TRAIN)
        dev = simulator.targets(Split.DEV)
        self.dev = dev[self.rng.permutation(len(dev))[:DEV_PAIRS]]
        self.has_ratings = self.rated.has_ratings

    def draw(self, pairs: Pairs) -> Pairs:
        return pairs[self.rng.integers(len(pairs), size=min(BATCH, len(pairs)))]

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
            beliefs = self.simulator.beliefs(items, turns, self.rng)
            tops = [belief.values.topk(width) for belief in beliefs]
            values.append(torch.stack([top.indices for top in tops], dim=1))
            weights.append(torch.stack([top.values for top in tops], dim=1))
        return SparseBeliefs(torch.cat(values), torch.cat(weights))

    def dev_mrr(self, scores: Callable[[Pairs, slice], Tensor]) -> float:
        """MRR@100 of the dev targets, from the scores of some rows of `dev` at a time."""
        chunks = [slice(start, start + 512) for start in range(0, len(self.dev), 512)]
        ranks = [
            target_ranks(scores(self.dev[rows], rows), self.data.tensor(self.dev.items[rows]), 0.5)
            for rows in chunks
        ]
        return reciprocal_ranks(torch.cat(ranks)).mean().item()

    def train(
        self,
        stage: str,
        model: nn.Module,
        loss: Callable[[], Tensor],
        dev_score: Callable[[], float],
        rate: float,
        decays: Sequence[float],
    ) -> None:
        """Adam to a plateau, with the weight decay that is best on dev; if quick, the first."""
        steps = int(np.clip(len(self.liked) // BATCH, 25, 200))  # about one pass over the pairs
        schedule = Schedule(steps, 6, patience=1) if self.quick else Schedule(steps, 40, cuts=1)
        first = copy.deepcopy(model.state_dict())
        results: list[tuple[float, dict[str, Tensor]]] = []
        for decay in decays[:1] if self.quick else decays:
            model.load_state_dict(first)
            optimizer = torch.optim.AdamW(model.parameters(), rate, weight_decay=decay, fused=True)
            name = f"{stage}, decay {decay}" if results else stage
            train_round = descend(optimizer, loss, steps)
            best = fit_to_plateau(
                name, model, optimizer, train_round, dev_score, schedule, self.progress
            )
            results.append((best, copy.deepcopy(model.state_dict())))
        model.load_state_dict(max(results, key=lambda result: result[0])[1])
