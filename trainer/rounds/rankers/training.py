"""What embeddings learn from: pairs, and moments of simulated dialogues about their items."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from trainer.common.progress import Progress
from trainer.core.agent import Agent
from trainer.core.loop import converse
from trainer.data.dataset import Pairs
from trainer.data.ontology import Indices
from trainer.policies.base import Situation
from trainer.recommenders.training import TrainingData
from trainer.rounds.game import RoundsGame
from trainer.rounds.state import NONE, NOTHING, YES, Rounds, Transcript
from trainer.rounds.users import YesNoUsers

TURNS = 8  # of a dialogue that moments are taken from
RIVALS = 16
LISTS_COUNTED = 15
STORED_DIALOGUES = 16_000


@dataclass(frozen=True)
class Moments(Transcript):
    rivals: Tensor  # [moments, RIVALS]: random candidates of that moment

    def __getitem__(self, rows: Tensor | slice) -> "Moments":
        return Moments(self.exchanges[rows], self.rivals[rows])


class RankerData(TrainingData[RoundsGame]):
    dips_first = True  # popularity is learned first, and it buries the targets that train lacks

    def __init__(
        self,
        prober: Agent[Any, Any, Situation[Rounds]],
        game: RoundsGame,
        seed: int,
        quick: bool,
        progress: Progress,
    ) -> None:
        super().__init__(game, seed, quick, progress)
        self.prober = prober  # which holds the dialogues that moments are taken from

    def moments_about(self, items: Indices) -> Moments:
        """For each item, some turn of some dialogue about it. What is said depends on no user."""
        return self._one_each(*self._stored, items)

    def untouched(self, users: Indices, items: Tensor) -> Tensor:
        """[pairs, some]: True where a user has no train pair with an item."""
        rows = np.repeat(users, items.shape[1])
        touched = self.data.history[rows, items.cpu().numpy().flatten()]
        return self.data.tensor(touched == 0).view_as(items)

    def dev_hits(self, scores: Callable[[Indices, Moments], Tensor]) -> float:
        """The share of targets within the first lists, of the items with each accepted value."""

        def among_candidates(pairs: Pairs, rows: slice) -> Tensor:
            moments = self._dev_moments[rows]
            wanted = torch.zeros(len(pairs), self.data.n_values, device=self.data.device)
            wanted.scatter_add_(1, moments.values.clamp(min=0), (moments.outcomes == YES).float())
            fitting = self.data.sum_over_own_values(wanted) == moments.count(YES)
            return scores(pairs.users, moments).where(fitting, -torch.inf)

        # Not MRR, which hangs on the very top, and a user's own train items crowd that.
        lists = (self.dev_ranks(among_candidates) / self.game.user.list_length).ceil()
        return (1 - (lists - 1) / LISTS_COUNTED).clamp(min=0).mean().item()

    @cached_property
    def _dev_moments(self) -> Moments:
        moments, dialogues = self._simulated(self.dev.items)
        return self._one_each(moments, dialogues, np.arange(len(self.dev)))

    @cached_property
    def _stored(self) -> tuple[Moments, Indices]:
        items = np.unique(self.liked.items)
        repeats = np.clip(STORED_DIALOGUES // len(items), 1, 2 if self.quick else 8)
        targets = items.repeat(repeats)
        moments, dialogues = self._simulated(targets)
        return moments, targets[dialogues]

    def _one_each(self, moments: Moments, owners: Indices, wanted: Indices) -> Moments:
        places = self.rng.integers(owners.searchsorted(wanted), owners.searchsorted(wanted + 1))
        return moments[self.data.tensor(places)]

    def _simulated(self, targets: Indices) -> tuple[Moments, Indices]:
        """Every moment of a dialogue about each target, in order, and its dialogue's number."""
        data, size = self.data, self.game.batch
        user = self.game.user.but(max_turns=TURNS, patience=1, opens=True)
        exchanges, rivals, dialogues = [], [], []
        for start in range(0, len(targets), size):
            items = targets[start : start + size]
            pairs = Pairs(np.zeros_like(items), items, np.ones(len(items), np.float32))
            for step in converse(self.prober, YesNoUsers(pairs, data, user, self.rng), None):
                rounds, unused = step.situation.belief, TURNS - step.situation.turn - 1
                padded = functional.pad(rounds.exchanges, (0, 0, 0, unused), value=NONE)
                padded[:, TURNS - unused :, 0] = NOTHING
                draws = torch.rand(len(step.live), RIVALS, device=data.device)
                places = rounds.size.cumsum(0)[:, None] - 1 - (draws * rounds.size[:, None]).long()
                exchanges.append(padded)
                rivals.append(rounds.candidates.nonzero()[:, 1][places])
                dialogues.append(start + step.live)
        owners, order = torch.cat(dialogues).sort()
        return Moments(torch.cat(exchanges), torch.cat(rivals))[order], owners.cpu().numpy()
