"""Chapter 5's personalized agent, and the one that does not know its user."""

from typing import ClassVar

from trainer.agents.facets.reinforced import NetworkConfig, ReinforcedAgent
from trainer.policies.network import StateName
from trainer.recommenders.base import Recommender
from trainer.recommenders.probabilistic import NonPersonalizedRecommender, PersonalizedRecommender
from trainer.settings import TrackerName


class PaConfig(NetworkConfig):
    tracker: TrackerName = "lstm"
    policy: StateName = "ranking"


class Pa(ReinforcedAgent[PaConfig]):
    Config = PaConfig
    recommender_class: ClassVar[type[Recommender]] = PersonalizedRecommender


class Npa(Pa):
    recommender_class = NonPersonalizedRecommender
