"""A tracker, a recommender and a policy, stepping a batch of dialogues together."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn import functional
from typing_extensions import TypeVar

from trainer.core.code import load_class
from trainer.core.game import Audience, Reading
from trainer.core.parts import RECOMMENDER, TRACKER, Inputs, PartCache, Parts
from trainer.data.dataset import Split
from trainer.data.ontology import Indices
from trainer.policies.agent import PolicyAgent
from trainer.policies.base import Policy, Situation
from trainer.recommenders.base import Recommender
from trainer.recommenders.beliefs import fit_recommender
from trainer.recommenders.posterior import PosteriorRecommender
from trainer.settings import FACETS, Algorithm, TrainSettings, UserSettings
from trainer.simulation.game import FacetGame
from trainer.trackers.base import Belief, Tracker
from trainer.trackers.parts import TrackerConfig, fit_tracker


class FacetConfig(TrackerConfig):
    algorithm: Algorithm = "actor-critic"  # how a policy that learns is trained


ConfigT = TypeVar("ConfigT", bound=FacetConfig, default=Any)


@dataclass(frozen=True)
class FacetState:
    memory: Tensor  # the tracker's
    profile: Tensor  # the recommender's
    asked: Tensor  # [dialogues, facets]
    hidden: Tensor | None  # [dialogues, items]: never to be listed
    turn: int = 0

    def __getitem__(self, rows: Tensor) -> "FacetState":
        hidden = None if self.hidden is None else self.hidden[rows]
        return FacetState(
            self.memory[rows], self.profile[rows], self.asked[rows], hidden, self.turn
        )

    def after(self, action: Tensor) -> "FacetState":
        asked = functional.one_hot(action, self.asked.shape[1] + 1)[:, :-1].bool()
        return replace(self, asked=self.asked | asked, turn=self.turn + 1)


@dataclass
class FacetAgent(PolicyAgent[ConfigT, FacetState, Belief]):
    config: ConfigT
    recommender: Recommender
    policy: Policy
    tracker: Tracker

    game, chat = FACETS, "trainer.chat.conversation:Chat"
    interview = "trainer.chat.interview:Interview"
    Config = FacetConfig  # type: ignore[assignment]
    recommender_class: ClassVar[type[Recommender]] = PosteriorRecommender

    @classmethod
    def fit_recommender(cls, cache: PartCache, settings: TrainSettings) -> Parts:
        config = cls.configure(settings)
        recommender = fit_recommender(cache, settings, cls.recommender_class, config)
        tracker = fit_tracker(cache, settings, config.tracker, config.tracker_accuracy)
        return {TRACKER: tracker, RECOMMENDER: recommender}

    def open_game(
        self, inputs: Inputs, user: UserSettings, language: Split, seed: int
    ) -> FacetGame:
        return load_class(user.kind.code, FacetGame)(inputs, self.tracker, user, language, seed)

    @property
    def reads_history(self) -> bool:
        return self.recommender.reads_history

    @torch.no_grad()
    def start(self, audience: Audience) -> FacetState:
        data, count = self.recommender.data, len(audience.users)
        asked = torch.zeros(count, data.n_facets, dtype=torch.bool, device=data.device)
        hidden = data.seen_by(audience.users) if self.config.hide_seen else None
        return FacetState(
            self.tracker.start(count), self.recommender.profile(audience), asked, hidden
        )

    @torch.no_grad()
    def listen(self, state: FacetState, reading: Reading, said: Tensor) -> FacetState:
        return replace(state, memory=self.tracker.update(state.memory, reading, said))

    @torch.no_grad()
    def observe(
        self, state: FacetState, last_turn: bool = False, belief: Belief | None = None
    ) -> Situation:
        """`belief` stands in for the tracker's where a person has corrected it."""
        held = belief or self.tracker.belief(state.memory)

        @torch.no_grad()
        def recommend(rows: Tensor | slice) -> Tensor:
            scores = self.recommender.scores_after(
                state.profile[rows], held[rows], state.asked[rows]
            )
            return (
                scores
                if state.hidden is None
                else scores.masked_fill(state.hidden[rows], -torch.inf)
            )

        askable = ~state.asked & (held.stated + held.dontknow < 0.5) & (not last_turn)
        return Situation(held, recommend, askable, state.turn)

    def prior_scores(self, users: Indices) -> Tensor:
        return self.recommender.prior_scores(users)
