"""Simulated users. They alone know their targets."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from trainer.core.game import Audience, Reaction, leaving_turns
from trainer.core.rewards import examine_list
from trainer.data.catalog import UNKNOWN, Catalog
from trainer.data.dataset import Pairs
from trainer.evaluation.ranking import target_ranks
from trainer.settings import UserSettings
from trainer.simulation.repertoire import Repertoire


class SimulatedUsers:
    """A user for each pair.

    All of their chance choices are made in advance, so that different agents can meet exactly
    the same users: the same opening, the same answer to a question, the same moment of leaving.
    """

    def __init__(
        self,
        pairs: Pairs,
        catalog: Catalog,
        repertoire: Repertoire,
        settings: UserSettings,
        rng: np.random.Generator,
        device: torch.device,
    ) -> None:
        self.audience, self.settings = Audience(pairs.users), settings
        shape = len(pairs), catalog.ontology.n_facets
        targets, facets = np.broadcast_arrays(pairs.items[:, None], np.arange(shape[1]))
        known = catalog.value_counts[pairs.items] > 0
        order = (rng.random(shape) - known).argsort(axis=1)  # known facets first
        opening = catalog.pick_values(pairs.items, order[:, 0], rng.random(len(pairs)))

        confused = rng.random(shape) < settings.confusion
        described = np.where(confused, rng.integers(catalog.n_items, size=shape), targets)
        values = catalog.pick_values(described, facets, rng.random(shape))
        values[rng.random(shape) >= settings.recall] = UNKNOWN
        leaves_at = leaving_turns(settings, len(pairs), rng)

        def tensor(array: np.ndarray) -> Tensor:
            return torch.tensor(array, device=device)

        self.opening = tensor(repertoire.draw(order[:, 0], opening, False, rng))
        self._answers = tensor(repertoire.draw(facets, values, True, rng))
        self._order, self._targets = tensor(order), tensor(pairs.items)
        self.opening_facets = self._order[:, 0]
        self._leaves_at = tensor(leaves_at)
        self._tie_draws, self._page_draws = tensor(rng.random((2, len(pairs)), np.float32))

    def react(
        self, live: Tensor, turn: int, action: Tensor, scores_of: Callable[[Tensor], Tensor]
    ) -> Reaction:
        """Users `live` meet `action`: a facet to answer or, after the last facet, the list."""
        n_facets = self._answers.shape[1]
        listed = action == n_facets
        rank = torch.full(live.shape, torch.nan, device=live.device)
        if len(rows := listed.nonzero()[:, 0]):
            rank[rows] = self.ranks(live[rows], scores_of(rows))
        success, list_reward = examine_list(rank, self._page_draws[live], self.settings)
        goes_on = ~listed & (turn < self._leaves_at[live])
        reward = torch.where(goes_on, self.settings.turn_reward, list_reward)
        said = self._answers[live, action.clamp(max=n_facets - 1)]
        return Reaction(reward, goes_on, said, success, rank)

    def ranks(self, live: Tensor | slice, scores: Tensor) -> Tensor:
        return target_ranks(scores, self._targets[live], self._tie_draws[live])

    def volunteer(self, turn: int) -> Tensor:
        """What is said at `turn` if the target's facets come up in random order, known first."""
        return self._answers.gather(1, self._order[:, turn, None])[:, 0] if turn else self.opening
