"""Puts a person's wishes to the agent, and holds its ranking to them."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray

from trainer.agents.facets.base import FacetAgent
from trainer.chat.facts import Facts
from trainer.chat.messages import ChatState, Wishes
from trainer.core.game import Audience
from trainer.core.tensors import ANONYMOUS
from trainer.data.likeness import directions
from trainer.data.ontology import Indices
from trainer.policies.base import Situation
from trainer.trackers.base import Belief

LIKENESS = 10.0  # an item's likeness to the liked ones, times this, is added to its score
MISS = 30.0  # taken from an item's score for each wish that it does not meet
TOGETHER = 10.0  # added for each value that an item has, of several that are wanted together
SEEN = 10.0  # taken from the score of an item that a known user has rated
RECENCY = 0.01  # a later wish counts this much more, so the oldest is the first to give way
MOST_RARITY = 4.0  # of a shared value or rater, so that one odd match does not make items alike
SURE = 0.999
STARTS_KEPT = 64  # each holds a score for every item


@dataclass(frozen=True)
class Shortlist:
    situation: Situation  # its scores count only the wishes' best matches
    ranking: Indices  # the best of those not shown or refused yet
    unmet: dict[str, NDArray[np.bool_]]  # for each facet wished for: [items], True where it fails
    matches: int  # how many items meet every wish, shown or not
    scores: NDArray[np.float64]  # [items]: -inf for those that have been shown or named

    def best(self, count: int) -> list[int]:
        """As `ranking`, but it goes on to items that miss more wishes."""
        order = torch.from_numpy(self.scores).topk(min(count, len(self.scores)))
        return order.indices[order.values > -np.inf].tolist()


class Shortlister:
    def __init__(self, agent: FacetAgent, facts: Facts) -> None:
        self.agent, self.facts, self.data = agent, facts, agent.recommender.data
        has = self.data.catalog.has
        self._traits, self._raters = (
            directions(has, MOST_RARITY),
            directions(self.data.history.T.astype(bool), MOST_RARITY),
        )
        # The prior takes a third of a turn, and seldom changes from one turn to the next.
        self._start = lru_cache(STARTS_KEPT)(
            lambda user, *liked: agent.start(Audience(np.array([user]), [liked]))
        )

    def rows(self, ids: list[str]) -> list[int]:
        return [self.data.catalog.item_index[item] for item in ids]

    def user(self, state: ChatState) -> int:
        return self.data.user_row(state.user)

    def likeness(self, items: list[int]) -> NDArray[np.float64]:
        """[catalog items]: mean cosines with `items`, of their values plus of who rated them."""
        traits, raters = (side @ side[items].mean(axis=0) for side in (self._traits, self._raters))
        return traits + raters

    def __call__(self, state: ChatState, length: int) -> Shortlist:
        data, wishes = self.data, state.wishes
        liked = self.rows(wishes.liked)
        # A long history would drown out the few items that someone names.
        start = self._start(ANONYMOUS if liked else self.user(state), *liked)
        closed = [
            not facet.ask_people or facet.name in (*state.asked, *wishes.values)
            for facet in data.ontology.facets
        ]
        start = replace(start, asked=data.tensor([closed]), turn=len(state.asked))
        situation = self.agent.observe(start, belief=self._belief(wishes))

        unmet = self.unmet(wishes)
        weighted = ((1 + RECENCY * age) * fails for age, fails in enumerate(unmet.values()))
        misses = sum(weighted, np.zeros(data.n_items))
        listed = situation.scores[0].isfinite()
        lowest = situation.scores[0][listed].min() if listed.any() else 0
        scores = situation.scores[0].where(listed, lowest - 1).cpu().numpy() - MISS * misses
        if liked:
            scores += LIKENESS * self.likeness(liked)
        for name in wishes.together:
            for value in wishes.values.get(name, []):
                scores += TOGETHER * self.facts.having(name, [value])
        best = np.where(misses == misses.min(), scores, -np.inf)
        is_fresh = np.ones(data.n_items, bool)
        is_fresh[self.rows([*wishes.liked, *wishes.refused, *state.passed])] = False
        scores[data.history[[self.user(state)]].indices] -= SEEN
        fresh = np.flatnonzero(is_fresh)
        if len(fresh):
            fresh = fresh[misses[fresh] == misses[fresh].min()]
        return Shortlist(
            situation=replace(situation, recommend=data.tensor(best[None]).float().__getitem__),
            ranking=fresh[torch.from_numpy(scores[fresh]).topk(min(length, len(fresh)))[1].numpy()],
            unmet=unmet,
            matches=int((misses == 0).sum()),
            scores=np.where(is_fresh, scores, -np.inf),
        )

    def _belief(self, wishes: Wishes) -> Belief:
        data, index = self.data, self.data.ontology.value_index

        def marked(by_facet: dict[str, list[str]]) -> torch.Tensor:
            pairs = [(facet, value) for facet, values in by_facet.items() for value in values]
            row = torch.zeros(1, data.n_values, device=data.device)
            row[0, [index[pair] for pair in pairs if pair in index]] = SURE
            return row

        values = marked(wishes.values)
        dontknow = [SURE * (facet.name in wishes.dontcare) for facet in data.ontology.facets]
        stated = data.sum_by_facet(values).clamp(max=SURE)
        return Belief(values, stated, data.tensor([dontknow]), marked(wishes.excluded))

    def fitting(self, wishes: Wishes, apart_from: str) -> NDArray[np.bool_]:
        """[items]: True where an item meets the wishes about all other facets."""
        fails = [fails for name, fails in self.unmet(wishes).items() if name != apart_from]
        return ~np.any([np.zeros(self.data.n_items, bool), *fails], axis=0)

    def unmet(self, wishes: Wishes) -> dict[str, NDArray[np.bool_]]:
        unmet = {name: ~self.facts.having(name, values) for name, values in wishes.values.items()}
        for name, values in wishes.excluded.items():
            unmet[name] = unmet.get(name, False) | self.facts.having(name, values)
        for name, limits in wishes.limits.items():
            unmet[name] = unmet.get(name, False) | ~self.facts.within(name, limits)
        return unmet
