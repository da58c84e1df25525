"""A ranker and a policy, stepping a batch of multi-round dialogues together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import torch
from torch import Tensor
from typing_extensions import TypeVar

from trainer.common.progress import Progress
from trainer.core.code import load_class
from trainer.core.game import Audience, Reading
from trainer.core.parts import RECOMMENDER, Inputs, PartCache, Parts
from trainer.data.dataset import Split
from trainer.data.ontology import Indices
from trainer.language.turns import Turn
from trainer.policies.agent import PolicyAgent
from trainer.policies.base import Policy, Situation
from trainer.rounds.game import RoundsGame
from trainer.rounds.policies.rules import Prober
from trainer.rounds.rankers.base import Popularity, Ranker
from trainer.rounds.rankers.training import RankerData
from trainer.rounds.state import NO, NONE, NOTHING, YES, Rounds
from trainer.settings import ROUNDS, TrainSettings, UserSettings
from trainer.trackers.base import Tracker
from trainer.trackers.parts import TrackerConfig


class RoundsConfig(TrackerConfig):
    drop_refused: bool = False  # a "no" removes the candidates that have the value


ConfigT = TypeVar("ConfigT", bound=RoundsConfig, default=Any)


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
    recommender_class: ClassVar[type[Ranker]] = Popularity

    @classmethod
    def fit_recommender(cls, cache: PartCache, settings: TrainSettings) -> Parts:
        data, config, user = cache.data, cls.configure(settings), settings.user
        # A subclass trains for itself, since it may change how.
        kind = vars(cls.recommender_class).get("trained_as") or cls.recommender_class

        def train(ranker: Ranker, progress: Progress) -> None:
            prober = RoundsAgent(RoundsConfig(), Popularity(data), Prober(data))
            game = RoundsGame(data, user)
            ranker.fit(RankerData(prober, game, settings.seed, settings.quick, progress))

        needs = [user.min_rating, user.list_length]
        return {RECOMMENDER: cache.model(kind, config, settings, needs, train)}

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
