from trainer.agents.facets.base import FacetAgent, FacetConfig
from trainer.agents.facets.maxent import MaxEntropy
from trainer.recommenders.posterior import PosteriorRecommender


class RuleConfig(FacetConfig):
    enough_facets: int


class Rule(FacetAgent):
    """The default recommender, and a rule that needs no training."""

    Config = RuleConfig

    @classmethod
    def build(cls, data, config):
        return PosteriorRecommender(data), MaxEntropy(data, -1.0, config.enough_facets)
