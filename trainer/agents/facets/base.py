"""A tracker, a recommender and a policy, stepping a batch of dialogues together."""

from dataclasses import dataclass, replace
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn import functional
from typing_extensions import TypeVar

from trainer.core.game import Audience, Reading
from trainer.core.parts import RECOMMENDER, TRACKER, Inputs, PartCache, Parts
from trainer.core.tensors import DatasetTensors
from trainer.data.dataset import Split
from trainer.data.ontology import Indices
from trainer.errors import InputError
from trainer.policies.agent import PolicyAgent, PolicyAgentConfig
from trainer.policies.base import Policy, Situation
from trainer.recommenders.base import Recommender
from trainer.recommenders.beliefs import fit_recommender
from trainer.settings import FACETS, Algorithm, TrainSettings, UserSettings
from trainer.simulation.game import FacetGame, facet_game
from trainer.trackers.base import Belief, Tracker
from trainer.trackers.parts import fit_tracker, load_tracker


class FacetConfig(PolicyAgentConfig):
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
    tracker: Tracker
    recommender: Recommender
    policy: Policy

    game, chat = FACETS, "trainer.chat.conversation:Chat"
    interview = "trainer.chat.interview:Interview"
    Config = FacetConfig  # type: ignore[assignment]

    @classmethod
    def build(cls, data: DatasetTensors, config: ConfigT) -> tuple[Recommender, Policy]:
        """Its parts, untrained."""
        raise InputError(f"{cls.__name__} needs a `build` method")

    @classmethod
    def untrained(cls, inputs: Inputs, config: ConfigT, parts: Parts) -> Self:
        tracker = load_tracker(inputs, config.tracker, parts[TRACKER])
        return cls(config, tracker, *cls.build(inputs.data, config))

    @classmethod
    def fit_recommender(cls, cache: PartCache, settings: TrainSettings) -> Parts:
        config = cls.configure(settings)
        recommender = fit_recommender(
            cache, settings, config.tracker, lambda: cls.build(cache.data, config)[0]
        )
        tracker = fit_tracker(cache, settings, config.tracker, config.tracker_accuracy)
        return {TRACKER: tracker, RECOMMENDER: recommender}

    def open_game(
        self, inputs: Inputs, user: UserSettings, language: Split, seed: int
    ) -> FacetGame:
        return facet_game(inputs, self.tracker, user, language, seed)

    @property
    def scorer(self) -> Recommender:
        return self.recommender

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
