"""The multi-round rankers and policies by name."""

from collections.abc import Callable
from pathlib import Path

from safetensors.torch import load_model
from torch import Tensor

from trainer.core.fitting import seeded
from trainer.core.tensors import DatasetTensors
from trainer.policies.base import Policy
from trainer.rounds.agent import RoundsAgent
from trainer.rounds.policies.conts import BestArm
from trainer.rounds.policies.ear import Crm, Ear
from trainer.rounds.policies.lookahead import Lookahead
from trainer.rounds.policies.rules import AlwaysList, MaxEntropy
from trainer.rounds.policies.scpr import Scpr
from trainer.rounds.rankers.base import Popularity, Ranker
from trainer.rounds.rankers.conts import ConTS
from trainer.rounds.rankers.ear import AttributeMachine, PlainMachine, ReflectingMachine
from trainer.rounds.rankers.embedding import EmbeddingRanker
from trainer.rounds.rankers.fpan import Fpan
from trainer.rounds.rankers.neighbours import NeighbourPrior
from trainer.rounds.state import Rounds
from trainer.settings import Recipe

RANKERS: dict[str, type[Ranker]] = {
    "popularity": Popularity,
    "plain-fm": PlainMachine,
    "attribute-fm": AttributeMachine,
    "reflecting-fm": ReflectingMachine,
    "fpan": Fpan,
    "conts": ConTS,
    "neighbours": NeighbourPrior,
}


def _preferences(ranker: Ranker) -> Callable[[Rounds], Tensor]:
    assert isinstance(ranker, EmbeddingRanker)
    return ranker.preferences


POLICIES: dict[str, Callable[[Ranker], Policy[Rounds]]] = {
    "always-list": lambda ranker: AlwaysList(ranker.data),
    "maxent": lambda ranker: MaxEntropy(ranker.data),
    "crm": lambda ranker: Crm(ranker.data),
    "ear": lambda ranker: Ear(ranker.data, _preferences(ranker)),
    "scpr": lambda ranker: Scpr(ranker.data),
    "conts": lambda ranker: BestArm(ranker.data, _preferences(ranker)),
    "lookahead": lambda ranker: Lookahead(ranker.data),
}


def assemble(
    recipe: Recipe, data: DatasetTensors, ranker_weights: Path, policy_weights: Path | None = None
) -> RoundsAgent:
    """The agent with these stored weights. Without the policy's, that is untrained."""
    with seeded(0):  # leaves the caller's random stream where it was
        ranker = RANKERS[recipe.recommender](data)
    load_model(ranker, ranker_weights)
    ranker.to(data.device).eval().requires_grad_(False)
    policy = POLICIES[recipe.policy](ranker)
    if policy_weights:
        load_model(policy, policy_weights)
    return RoundsAgent(ranker, policy.to(data.device), recipe.drop_refused, recipe.hide_seen)
