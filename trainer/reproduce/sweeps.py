"""Repeating a trial with several seeds."""

from typing import Any

from pydantic import Field

from trainer.core.agent import agent_class
from trainer.recommenders.base import Recommender
from trainer.reproduce.trials import RankingTrial, Trial
from trainer.settings import TrainSettings, UserSettings


class Sweep(TrainSettings):
    """What an experiment starts from: the settings asked for, and how many seeds to pool."""

    seeds: int | None = Field(default=None, ge=1)  # None leaves it to the experiment
    own_agents: tuple[str, ...] = ()  # further rows, for the tables that compare agents

    def trials(self, usual: int = 1, **changes: Any) -> list[Trial]:
        """A trial for each seed from `seed` on. `usual` is the experiment's own number of them."""
        settings = TrainSettings(**self.model_dump(exclude={"seeds", "own_agents"})).but(**changes)
        count = self.seeds or (1 if self.quick else usual)
        return [Trial(settings.but(seed=self.seed + n)) for n in range(count)]

    def rankings(self, kind: type[Recommender], usual: int = 1, **changes: Any) -> list[Trial]:
        trials = self.trials(usual, **changes)
        return [RankingTrial(trial.settings, recommender=kind) for trial in trials]

    def own(self, user: UserSettings) -> list[str]:
        """Those of one's own agents that play this user's game."""
        return [name for name in self.own_agents if agent_class(name).game is user.game]
