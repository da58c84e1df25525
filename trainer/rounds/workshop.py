"""Trains a multi-round agent's parts, among those that a `Workshop` keeps."""

from dataclasses import dataclass
from pathlib import Path

from safetensors.torch import save_model

from trainer.common.progress import Progress
from trainer.data.dataset import Split
from trainer.policies.coaching import Coach
from trainer.rounds.agent import RoundsAgent
from trainer.rounds.policies.base import LearningPolicy
from trainer.rounds.rankers.lesson import RankerLesson
from trainer.rounds.registry import RANKERS, assemble
from trainer.rounds.users import YesNoPopulation
from trainer.settings import TrainSettings
from trainer.workshop import WEIGHTS, Workshop


@dataclass(frozen=True)
class RoundsWorkshop:
    workshop: Workshop

    def simulator(self, settings: TrainSettings, language: Split) -> YesNoPopulation:
        return YesNoPopulation(self.workshop.data, settings.user)

    def recommender_folder(self, settings: TrainSettings, name: str) -> Path:
        name, data = RANKERS[name].weights_of or name, self.workshop.data

        def build(folder: Path, progress: Progress) -> None:
            users = self.simulator(settings, Split.DEV)
            ranker = RANKERS[name](data).to(data.device)
            ranker.fit(RankerLesson(data, users, settings.seed, settings.quick, progress))
            save_model(ranker, str(folder / WEIGHTS))

        needs = ["multi-round", settings.user.min_rating, settings.user.list_length]
        return self.workshop.part(name, settings, needs, build)

    def policy_folder(self, settings: TrainSettings) -> Path:
        recipe = settings.recipe
        ranker = self.recommender_folder(settings, recipe.recommender)

        def build(folder: Path, progress: Progress) -> None:
            agent = assemble(recipe, self.workshop.data, ranker / WEIGHTS)
            if isinstance(agent.policy, LearningPolicy):
                users = self.simulator(settings, Split.DEV)
                agent.policy.fit(Coach(agent, users, settings, progress))
            save_model(agent.policy, str(folder / WEIGHTS))

        return self.workshop.part(recipe.policy, settings, [ranker.name, *settings.choices], build)

    def agent(self, settings: TrainSettings) -> RoundsAgent:
        ranker = self.recommender_folder(settings, settings.recipe.recommender)
        policy = self.policy_folder(settings)
        return assemble(settings.recipe, self.workshop.data, ranker / WEIGHTS, policy / WEIGHTS)


def workshop_for(settings: TrainSettings, workshop: Workshop) -> Workshop | RoundsWorkshop:
    """The one that trains for the protocol of the settings' user."""
    return RoundsWorkshop(workshop) if settings.user.multi_round else workshop
