from trainer.agents.facets.base import FacetAgent, FacetConfig
from trainer.agents.facets.maxent import MaxEntropy


class RuleConfig(FacetConfig):
    enough_facets: int


class Rule(FacetAgent):
    """The default recommender, and a rule that needs no training."""

    Config = RuleConfig

    @classmethod
    def make_policy(cls, recommender, config):
        return MaxEntropy(recommender.data, -1.0, config.enough_facets)
