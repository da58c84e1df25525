"""The measurements that tables are made of. Each is stored, and is never made twice."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from trainer.core.agent import agent_for, trained
from trainer.core.code import Code
from trainer.core.loop import simulate
from trainer.core.parts import PartCache, Parts, load_fixed
from trainer.data.dataset import Split
from trainer.recommenders.base import Recommender
from trainer.recommenders.beliefs import fit_recommender
from trainer.recommenders.known_facets import reciprocal_ranks_by_facets
from trainer.settings import TrainSettings
from trainer.simulation.game import FacetGame
from trainer.trackers.parts import fit_tracker, load_tracker

TABLE = "table.parquet"


@dataclass(frozen=True)
class Trial:
    """An agent's test dialogues."""

    settings: TrainSettings

    @property
    def shared(self) -> object:
        """Trials for which this is equal wait for the same parts."""
        kind = agent_for(self.settings)
        return self.settings.seed, getattr(kind, "recommender_class", kind)

    @property
    def most_dialogues(self) -> int:
        return 5000 if self.settings.quick else 26_000  # as many as in section 4.3.3

    def parts(self, cache: PartCache) -> Parts:
        return agent_for(self.settings).fit(cache, self.settings)

    def measure(self, cache: PartCache) -> pd.DataFrame:
        settings = self.settings

        def dialogues() -> pd.DataFrame:
            agent = trained(cache, settings)
            game = agent.open_game(cache, settings.user, Split.TEST, settings.seed)
            count = game.usual_dialogues(Split.TEST) or self.most_dialogues
            return simulate(agent, game, Split.TEST, count, settings.seed)

        parts = cache.once(self, lambda: self.parts(cache))
        return self.stored(cache, [], [part.name for part in parts.values()], dialogues)

    def dialogues(self, cache: PartCache) -> int:
        return len(self.measure(cache))

    def stored(
        self,
        cache: PartCache,
        code: Sequence[Code],
        needs: Sequence[object],
        table: Callable[[], pd.DataFrame],
    ) -> pd.DataFrame:
        def build(folder: Path, _: object) -> None:
            table().to_parquet(folder / TABLE)

        return pd.read_parquet(cache.part("trial", self.settings, code, needs, build) / TABLE)


@dataclass(frozen=True)
class RankingTrial(Trial):
    """A recommender's ranks by the number of facets said, heard through the agent's tracker."""

    recommender: type[Recommender] = field(kw_only=True)

    @property
    def shared(self) -> object:
        return self.settings.seed, self.recommender

    def trained(self, cache: PartCache) -> tuple[Recommender, Path]:
        config = agent_for(self.settings).configure(self.settings)
        folder = fit_recommender(cache, self.settings, self.recommender, config)
        return load_fixed(self.recommender, cache.data, config, folder), folder

    def measure(self, cache: PartCache) -> pd.DataFrame:
        settings, (recommender, folder) = self.settings, self.trained(cache)
        config = agent_for(settings).configure(settings)

        def ranks() -> pd.DataFrame:
            tracker = load_tracker(
                cache, config.tracker, fit_tracker(cache, settings, config.tracker)
            )
            game = FacetGame(cache, tracker, settings.user, Split.TEST, settings.seed)
            test = Split.TEST, self.most_dialogues, settings.seed
            return reciprocal_ranks_by_facets(recommender, game, *test, hide_seen=config.hide_seen)

        return self.stored(cache, [], [folder.name, config.hide_seen], ranks)


def pooled(trials: Iterable[Trial], cache: PartCache) -> pd.DataFrame:
    return pd.concat([trial.measure(cache) for trial in trials], ignore_index=True)
