"""A ranker and a policy, stepping a batch of multi-round dialogues together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import torch
from torch import Tensor
from typing_extensions import TypeVar

from trainer.common.progress import Progress
from trainer.core.code import load_class
from trainer.core.fitting import seeded
from trainer.core.game import Audience, Reading
from trainer.core.parts import RECOMMENDER, TRACKER, Inputs, PartCache, Parts
from trainer.core.tensors import DatasetTensors
from trainer.data.dataset import Split
from trainer.data.ontology import Indices
from trainer.errors import InputError
from trainer.language.turns import Turn
from trainer.policies.agent import PolicyAgent, PolicyAgentConfig
from trainer.policies.base import Policy, Situation
from trainer.rounds.game import RoundsGame
from trainer.rounds.policies.rules import Prober
from trainer.rounds.rankers.base import Popularity, Ranker
from trainer.rounds.rankers.training import RankerData
from trainer.rounds.state import NO, NONE, NOTHING, YES, Rounds
from trainer.settings import ROUNDS, TrainSettings, UserSettings
from trainer.trackers.base import Tracker
from trainer.trackers.parts import load_tracker


class RoundsConfig(PolicyAgentConfig):
    drop_refused: bool = False  # a "no" removes the candidates that have the value


ConfigT = TypeVar("ConfigT", bound=RoundsConfig, default=Any)
RoundsParts = tuple[Ranker, Policy[Rounds]]


@dataclass
class RoundsAgent(PolicyAgent[ConfigT, Rounds, Rounds]):
    """Its questions are values, and each is answered with yes or no."""

    config: ConfigT
    ranker: Ranker
    policy: Policy[Rounds]
    tracker: Tracker | None = None  # only people meet it: the yes-no user needs no language

    game, chat = ROUNDS, "trainer.chat.rounds_chat:RoundsChat"
    interview = "trainer.chat.rounds_interview:RoundsInterview"
    Config = RoundsConfig  # type: ignore[assignment]

    @classmethod
    def build(cls, data: DatasetTensors, config: ConfigT) -> RoundsParts:
        """Its parts, untrained."""
        raise InputError(f"{cls.__name__} needs a `build` method")

    @classmethod
    def untrained(cls, inputs: Inputs, config: ConfigT, parts: Parts) -> Self:
        tracker = load_tracker(inputs, config.tracker, parts[TRACKER]) if TRACKER in parts else None
        return cls(config, *cls.build(inputs.data, config), tracker)

    @classmethod
    def fit_recommender(cls, cache: PartCache, settings: TrainSettings) -> Parts:
        data, config, user = cache.data, cls.configure(settings), settings.user
        with seeded(0):
            shared = cls.build(data, config)[0].trained_as

        def make() -> Ranker:
            return shared(data) if shared else cls.build(data, config)[0]

        def train(ranker: Ranker, progress: Progress) -> None:
            prober = RoundsAgent(RoundsConfig(), Popularity(data), Prober(data))
            game = RoundsGame(data, user)
            ranker.fit(RankerData(prober, game, settings.seed, settings.quick, progress))

        return {
            RECOMMENDER: cache.model(make, settings, [user.min_rating, user.list_length], train)
        }

    @classmethod
    def fit_for_people(
        cls, cache: PartCache, settings: TrainSettings, turns: Sequence[Turn]
    ) -> Parts:
        is_readable = cache.data.ontology.is_readable
        return super().fit_for_people(cache, settings, turns) if is_readable else {}

    def open_game(
        self, inputs: Inputs, user: UserSettings, language: Split, seed: int
    ) -> RoundsGame:
        return load_class(user.kind.code, RoundsGame)(inputs.data, user)

    @property
    def reported(self) -> dict[str, object]:
        return {"drop_refused": self.config.drop_refused}

    @property
    def scorer(self) -> Ranker:
        return self.ranker

    @property
    def reads_history(self) -> bool:
        return self.ranker.reads_history

    @torch.no_grad()
    def start(self, audience: Audience) -> Rounds:
        data, users = self.ranker.data, self.ranker.data.tensor(audience.users)
        candidates = torch.ones(len(users), data.n_items, dtype=torch.bool, device=data.device)
        if self.config.hide_seen:
            candidates = ~data.seen_by(audience.users)
        nothing = users.new_zeros(len(users), 0, 2)
        return Rounds(nothing, users, self.ranker.profile(audience), candidates, audience.fold)

    @torch.no_grad()
    def listen(self, state: Rounds, reading: Reading, said: Tensor) -> Rounds:
        earlier = state.exchanges.view(len(said), state.exchanges.shape[1], said.shape[1])
        state = replace(state, exchanges=torch.cat([earlier, said[:, None]], dim=1))
        state = replace(state, candidates=self._narrowed(state))
        return replace(state, profile=self.ranker.learn(state))

    def _narrowed(self, state: Rounds) -> Tensor:
        outcome, items = state.outcomes[:, -1], state.items[:, -1]
        rows = ((outcome == YES) | ((outcome == NO) & self.config.drop_refused)).nonzero()[:, 0]
        has = self.ranker.data.items_with(state.values[rows, -1])
        has[outcome[rows] == NO] ^= True
        fitting = has & state.candidates[rows]
        possible = fitting.view(torch.uint8).amax(1).bool()  # a person can be wrong or misread
        candidates = state.candidates.clone()
        candidates[rows[possible]] = fitting[possible]
        row, place = (items != NONE).nonzero().T
        candidates[row, items[row, place]] = False
        return candidates

    @torch.no_grad()
    def observe(self, state: Rounds, last_turn: bool = False) -> Situation[Rounds]:
        data = self.ranker.data

        @torch.no_grad()
        def recommend(rows: Tensor | slice) -> Tensor:
            chosen = state[rows]
            return self.ranker.scores(chosen).where(chosen.candidates, -torch.inf)

        # The spare last column takes the exchanges that were about no value.
        askable = torch.full((len(state.users), data.n_values + 1), not last_turn).to(data.device)
        askable.scatter_(1, state.values % askable.shape[1], False)
        return Situation(state, recommend, askable[:, :-1], state.turn)

    @torch.no_grad()
    def prior_scores(self, users: Indices) -> Tensor:
        silence = self.ranker.data.tensor([NOTHING, NONE, NONE]).expand(len(users), -1)
        return self.ranker.scores(self.listen(self.start(Audience(users)), None, silence))
