"""What the recommenders of both games train with: pairs, a dev score and a loop."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from trainer.common.progress import Progress
from trainer.core.game import Game
from trainer.data.dataset import Pairs, Split
from trainer.evaluation.ranking import reciprocal_ranks, target_ranks
from trainer.fitting import Schedule, descend, fit_to_plateau

BATCH = 4096
DEV_PAIRS = 6000

Source = TypeVar("Source", bound=Game)


class TrainingData(Generic[Source]):
    dips_first = False

    def __init__(self, game: Source, seed: int, quick: bool, progress: Progress) -> None:
        self.data, self.game, self.quick, self.progress = game.data, game, quick, progress
        self.rng = np.random.default_rng(seed)
        self.rated = game.data.dataset.pairs[Split.TRAIN]
        self.liked = game.targets(Split.TRAIN)
        dev = game.targets(Split.DEV)
        self.dev = dev[self.rng.permutation(len(dev))[:DEV_PAIRS]]
        self.has_ratings = self.rated.has_ratings

    def draw(self, pairs: Pairs, count: int = BATCH) -> Pairs:
        return pairs[self.rng.integers(len(pairs), size=min(count, len(pairs)))]

    def dev_mrr(self, scores: Callable[[Pairs, slice], Tensor]) -> float:
        """MRR@100 of the dev targets."""
        return reciprocal_ranks(self.dev_ranks(scores)).mean().item()

    def dev_ranks(self, scores: Callable[[Pairs, slice], Tensor]) -> Tensor:
        """From the scores of some rows of `dev` at a time."""
        chunks = [slice(start, start + 512) for start in range(0, len(self.dev), 512)]
        ranks = [
            target_ranks(scores(self.dev[rows], rows), self.data.tensor(self.dev.items[rows]), 0.5)
            for rows in chunks
        ]
        return torch.cat(ranks)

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
        schedule = replace(schedule, dips_first=self.dips_first)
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
