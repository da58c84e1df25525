"""Chapter 5's personalized agent, and the one that does not know its user."""

from trainer.agents.facets.reinforced import NetworkConfig, ReinforcedAgent
from trainer.core.tensors import DatasetTensors
from trainer.policies.base import Policy
from trainer.policies.network import PolicyNetwork, StateName
from trainer.recommenders.base import Recommender
from trainer.recommenders.probabilistic import NonPersonalizedRecommender, PersonalizedRecommender
from trainer.settings import TrackerName


class PaConfig(NetworkConfig):
    tracker: TrackerName = "lstm"
    policy: StateName = "ranking"


class Pa(ReinforcedAgent[PaConfig]):
    Config = PaConfig

    @classmethod
    def build(cls, data: DatasetTensors, config: PaConfig) -> tuple[Recommender, Policy]:
        return PersonalizedRecommender(data), PolicyNetwork(data, config.policy)


class Npa(Pa):
    @classmethod
    def build(cls, data: DatasetTensors, config: PaConfig) -> tuple[Recommender, Policy]:
        return NonPersonalizedRecommender(data), PolicyNetwork(data, config.policy)
