"""What every agent does. Each step takes a batch of dialogues, and a chat is a batch of one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Protocol, Self

import torch
from pydantic import ConfigDict
from torch import Tensor
from typing_extensions import TypeVar

from trainer.core.code import load_class
from trainer.core.game import Audience, Game, Reading
from trainer.core.parts import Inputs, PartCache, Parts
from trainer.data.dataset import Split
from trainer.data.ontology import Indices
from trainer.data.spec import Strict
from trainer.errors import InputError, reading
from trainer.language.turns import Turn
from trainer.settings import GameRules, TrainSettings, UserSettings


class AgentConfig(Strict):
    model_config = ConfigDict(allow_inf_nan=False)

    hide_seen: bool = False  # never list what the user rated in train


class State(Protocol):
    @property
    def turn(self) -> int:
        """How many actions the agent has taken."""

    def after(self, action: Tensor) -> Self: ...

    def __getitem__(self, rows: Tensor) -> Self: ...


class Observation(Protocol):
    def scores_of(self, rows: Tensor) -> Tensor:
        """[rows, items]: what a list is drawn from. An item with -inf is never listed."""


@dataclass(frozen=True)
class Decision:
    action: Tensor  # [dialogues]: a question to ask, or the number of questions to recommend
    choice: Tensor  # [dialogues]: that action's column in `log_chances`
    log_chances: Tensor  # of each choice, were choices sampled
    value: Tensor | None = None  # [dialogues]: a critic's estimate of the return


ConfigT = TypeVar("ConfigT", bound=AgentConfig, default=Any)
StateT = TypeVar("StateT", bound=State, default=Any)
ObservationT = TypeVar("ObservationT", bound=Observation, default=Any)


class Agent(ABC, Generic[ConfigT, StateT, ObservationT]):
    """It never sees a target. Most agents subclass their game's agent, which does all of this."""

    game: ClassVar[GameRules]
    chat: ClassVar[str]  # its talkers, as "module:Class": for a free chat, and for a study
    interview: ClassVar[str]
    Config: type[ConfigT]
    config: ConfigT

    @classmethod
    def configure(cls, settings: TrainSettings) -> ConfigT:
        if foreign := settings.options.keys() - cls.Config.model_fields.keys():
            raise InputError(
                f"{min(foreign)} does not apply to {settings.agent} with the {settings.user.name} "
                f"user; its config has {', '.join(cls.Config.model_fields)}"
            )
        with reading(settings.agent):
            return cls.Config.model_validate(settings.options)

    @classmethod
    @abstractmethod
    def fit(cls, cache: PartCache, settings: TrainSettings) -> Parts:
        """Train and save the parts that are measured, unless the cache has them."""

    @classmethod
    @abstractmethod
    def fit_for_people(
        cls, cache: PartCache, settings: TrainSettings, turns: Sequence[Turn]
    ) -> Parts:
        """The further parts that talking needs. They may learn from real `turns`."""

    @classmethod
    @abstractmethod
    def load(cls, inputs: Inputs, config: ConfigT, parts: Parts) -> Self: ...

    @abstractmethod
    def open_game(self, inputs: Inputs, user: UserSettings, language: Split, seed: int) -> Game:
        """Its game, with users who speak that split's language."""

    @property
    @abstractmethod
    def reads_history(self) -> bool:
        """If so it has seen every train target, and must practise on other pairs."""

    @abstractmethod
    def start(self, audience: Audience) -> StateT: ...

    @abstractmethod
    def listen(self, state: StateT, reading: Reading, said: Tensor) -> StateT: ...

    @abstractmethod
    def observe(self, state: StateT, last_turn: bool = False) -> ObservationT: ...

    @abstractmethod
    def act(self, situation: ObservationT, explore: torch.Generator | None = None) -> Decision:
        """The likeliest action or, with `explore`, a sampled one."""

    @abstractmethod
    def prior_scores(self, users: Indices) -> Tensor:
        """[users, items], before a word is said."""

    @property
    def reported(self) -> dict[str, object]:
        """The settings that its figures must be read with."""
        return {}


def agent_class(name: str) -> type[Agent]:
    return load_class(name, Agent)  # type: ignore[type-abstract]


def agent_for(settings: TrainSettings) -> type[Agent]:
    kind = agent_class(settings.agent_code)
    if kind.game is not settings.user.game:
        raise InputError(
            f"{settings.agent} plays the {kind.game.name} game, and the {settings.user.name} user "
            f"does not; use --user {kind.game.usual_user}"
        )
    return kind


def trained(cache: PartCache, settings: TrainSettings) -> Agent:
    kind = agent_for(settings)
    return kind.load(cache, kind.configure(settings), kind.fit(cache, settings))
