"""The default agent: a posterior over all items, and a policy that sees a summary of it."""

from trainer.agents.facets.reinforced import NetworkConfig, ReinforcedAgent
from trainer.policies.network import StateName
from trainer.recommenders.posterior import PosteriorRecommender


class PosteriorConfig(NetworkConfig):
    policy: StateName = "compact"


class Posterior(ReinforcedAgent[PosteriorConfig]):
    Config = PosteriorConfig
    recommender_class = PosteriorRecommender
