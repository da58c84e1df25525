"""The recommenders by name."""

from trainer.recommenders.base import Recommender
from trainer.recommenders.factorization import Bpr, ListRank
from trainer.recommenders.fm import FactorizationMachine, PlainFactorizationMachine
from trainer.recommenders.posterior import PosteriorRecommender
from trainer.recommenders.probabilistic import NonPersonalizedRecommender, PersonalizedRecommender

RECOMMENDERS: dict[str, type[Recommender]] = {
    "posterior": PosteriorRecommender,
    "pr": PersonalizedRecommender,
    "npr": NonPersonalizedRecommender,
    "fm": FactorizationMachine,
    "plain-fm": PlainFactorizationMachine,
    "bpr-mf": Bpr,
    "listrank-mf": ListRank,
}
