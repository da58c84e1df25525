"""Puts a person's wishes to the agent, and holds its ranking to them."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse

from trainer.agent import Agent
from trainer.chat.facts import Facts
from trainer.chat.messages import ChatState, Wishes
from trainer.data.ontology import Indices
from trainer.policies.base import Situation
from trainer.recommenders.base import Audience
from trainer.tensors import ANONYMOUS
from trainer.trackers.base import Belief

LIKENESS = 8.0  # added to the score of an item that shares all values with a liked one
MISS = 30.0  # taken from an item's score for each wish that it does not meet
SURE = 0.999


@dataclass(frozen=True)
class Shortlist:
    situation: Situation  # its scores count only the wishes' best matches
    ranking: Indices  # the best of those not shown or refused yet
    unmet: dict[str, NDArray[np.bool_]]  # for each facet wished for: [items], True where it fails
    matches: int  # how many items meet every wish, shown or not


class Shortlister:
    def __init__(self, agent: Agent, facts: Facts) -> None:
        self.agent, self.facts, self.data = agent, facts, agent.recommender.data
        has = self.data.catalog.has
        weighted = sparse.csr_array(has * np.log(has.shape[0] / has.sum(axis=0).clip(1)).clip(0, 3))
        lengths = np.sqrt((weighted * weighted).sum(axis=1)).clip(1e-9)
        self._traits = sparse.csr_array(weighted / lengths[:, None])

    def rows(self, ids: list[str]) -> list[int]:
        return [self.data.catalog.item_index[item] for item in ids]

    def user(self, state: ChatState) -> int:
        return ANONYMOUS if state.user is None else self.data.dataset.user_index[state.user]

    def likeness(self, items: list[int]) -> NDArray[np.float64]:
        """[catalog items]: the mean cosine with `items`, over values weighted by their rarity."""
        return self._traits @ self._traits[items].mean(axis=0)

    def __call__(self, state: ChatState, length: int) -> Shortlist:
        data, wishes = self.data, state.wishes
        liked = self.rows(wishes.liked)
        start = self.agent.start(Audience(np.array([self.user(state)]), [liked]))
        closed = [
            not facet.ask_people or facet.name in (*state.asked, *wishes.values)
            for facet in data.ontology.facets
        ]
        start = replace(start, asked=data.tensor([closed]), turn=len(state.asked))
        situation = self.agent.observe(start, belief=self._belief(wishes))

        unmet = self._unmet(wishes)
        misses = sum(unmet.values(), np.zeros(data.n_items))
        listed = situation.scores[0].isfinite()
        lowest = situation.scores[0][listed].min() if listed.any() else 0
        scores = situation.scores[0].where(listed, lowest - 1).cpu().numpy() - MISS * misses
        if liked:
            scores += LIKENESS * self.likeness(liked)
        best = np.where(misses == misses.min(), scores, -np.inf)
        gone = [*liked, *self.rows(wishes.refused), *self.rows(state.passed)]
        fresh = np.setdiff1d(np.arange(data.n_items), gone, assume_unique=True)
        if len(fresh):
            fresh = fresh[misses[fresh] == misses[fresh].min()]
        return Shortlist(
            situation=replace(situation, recommend=data.tensor(best[None]).float().__getitem__),
            ranking=fresh[torch.from_numpy(scores[fresh]).topk(min(length, len(fresh)))[1].numpy()],
            unmet=unmet,
            matches=int((misses == 0).sum()),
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

    def _unmet(self, wishes: Wishes) -> dict[str, NDArray[np.bool_]]:
        unmet = {name: ~self.facts.having(name, values) for name, values in wishes.values.items()}
        for name, values in wishes.excluded.items():
            unmet[name] = unmet.get(name, False) | self.facts.having(name, values)
        for name, (direction, limit) in wishes.limits.items():
            unmet[name] = unmet.get(name, False) | ~(
                direction * (self.facts.numbers[name] - limit) > 0
            )
        return unmet
