"""What the posterior would look like after each answer that the next action can get."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from trainer.core.tensors import DatasetTensors
from trainer.policies.base import Situation
from trainer.rounds.policies.rules import even_splits
from trainer.rounds.state import Rounds

QUESTIONS = 8  # looked into, of those that split the posterior most evenly
HEAD = 96  # likeliest items, which are followed one by one; the others count as one tail
LISTS_AHEAD = (0.3, 1, 2, 4)  # a branch is described by the mass of so many lists
FEATURES = len(LISTS_AHEAD) + 6


@dataclass(frozen=True)
class Branches:
    """Branches: a yes to each question, a no to each, and last a failed list."""

    questions: Tensor  # [dialogues, questions]
    useful: Tensor  # likewise: False where the answer is known
    chances: Tensor  # [dialogues, branches]
    features: Tensor  # [dialogues, branches, FEATURES]; the first is the entropy, in bits


class Forecaster:
    def __init__(self, data: DatasetTensors) -> None:
        self.data, has = data, data.catalog.has
        # No question tells twins apart, and few tell apart items with few values.
        kinds = pd.factorize(has @ np.random.default_rng(0).random(data.n_values))[0]
        traits = np.log2([np.bincount(kinds)[kinds], np.diff(has.indptr) + 1]).T / 3
        self._traits = data.tensor(traits).float()

    def __call__(self, situation: Situation[Rounds], drops_refused: bool) -> Branches:
        data, length = self.data, situation.belief.list_length
        posterior = situation.scores.softmax(1).nan_to_num_()
        questions, yes = even_splits(data, posterior, situation.askable, QUESTIONS)
        head, items = posterior.topk(min(HEAD, data.n_items))
        has = data.items_with(questions.flatten()).view(*questions.shape, -1)
        has = has.take_along_dim(items[:, None], dim=2)  # [dialogues, questions, head]
        unlisted = torch.arange(head.shape[1], device=data.device) >= length
        after_no = ~has if drops_refused else torch.ones_like(has)
        kept = torch.cat([has, after_no, unlisted.expand(len(has), 1, -1)], dim=1).float()
        missed = 1 - head[:, :length].sum(1, keepdim=True)
        chances = torch.cat([yes, 1 - yes, missed], dim=1).clamp(min=0)
        mass = chances if drops_refused else torch.cat([yes, torch.ones_like(yes), missed], dim=1)
        mass = mass.clamp(min=1e-9)
        weights = kept * head[:, None] / mass[..., None]
        tail = (1 - weights.sum(2)).clamp(0, 1)

        # Means over a branch's items. Its share of the tail is taken to resemble the whole tail.
        bits = -head.clamp(min=1e-30).log2()
        own = torch.cat([bits[..., None], self._traits[items]], dim=2)
        entropy = -(posterior * posterior.clamp(min=1e-30).log2_()).sum(1, keepdim=True)
        overall = torch.cat([entropy, posterior @ self._traits], dim=1)
        tail_mass = (1 - head.sum(1, keepdim=True)).clamp(min=1e-4)
        of_tail = ((overall - (head[:, None] @ own)[:, 0]) / tail_mass).clamp(0, 30)
        means = weights @ own + tail[..., None] * of_tail[:, None]
        means[..., 0] = (means[..., 0] + mass.log2()).clamp(min=0)

        places, running = kept.cumsum(2), weights.cumsum(2)
        ends = data.tensor(LISTS_AHEAD).mul(length).round().expand(*places.shape[:2], -1)
        last = torch.searchsorted(places, ends.contiguous()).clamp(max=head.shape[1] - 1)
        # How evenly the same questions could split the branch in turn.
        next_shares = weights @ has.mT.float() / (1 - tail).clamp(min=1e-4)[..., None]
        next_split = (next_shares - 0.5).abs().amin(2)
        spread = weights.sqrt().sum(2).log1p()
        parts = [means, running.gather(2, last), torch.stack([tail, 2 * next_split, spread], dim=2)]
        return Branches(questions, yes > 0, chances, torch.cat(parts, dim=2))
