"""The rule-based baselines of sections 4.3.2 and 5.3.3: ask what is most uncertain."""

import torch
from pydantic import PositiveInt
from torch import Tensor
from torch.nn import functional

from trainer.agents.facets.base import FacetAgent, FacetConfig
from trainer.core.tensors import DatasetTensors
from trainer.policies.base import Policy, Preferences, Situation
from trainer.policies.training import PolicyTrainer
from trainer.recommenders.base import Recommender
from trainer.recommenders.fm import FactorizationMachine
from trainer.settings import TrackerName, TrainSettings

NOTHING_TO_LEARN = 1e-4  # bits
THRESHOLDS = [quarters / 4 for quarters in range(1, 25)]  # bits


class MaxEntConfig(FacetConfig):
    tracker: TrackerName = "lstm"
    enough_facets: PositiveInt | None = None  # it recommends once so many are known


class MaxEntropy(Policy):
    """Asks for the facet whose answer has the highest entropy over the candidate items.

    It recommends once `enough_facets` are known. With a `threshold` of zero or more, it also does
    once no entropy is above that many bits, or no answer would tell the candidates apart.
    """

    threshold: Tensor

    def __init__(
        self, data: DatasetTensors, threshold: float = 1e-4, enough_facets: float = torch.inf
    ) -> None:
        super().__init__(data)
        self.enough_facets = enough_facets
        self.register_buffer("threshold", torch.tensor(threshold))
        self._own_entropy = data.tensor(data.catalog.value_counts).clamp(min=1).log2()

    def forward(self, situation: Situation) -> Preferences:
        candidates = (situation.scores > -torch.inf).float()
        count = candidates.sum(1, keepdim=True).clamp(min=1)
        chances = self.data.answer_chances(candidates) / count
        entropy = self.data.entropy_by_facet(chances).masked_fill(~situation.askable, -torch.inf)
        highest, facet = entropy.max(1)
        known = (situation.belief.stated > 0.5).sum(1)
        recommends = (highest <= self.threshold) | (known >= self.enough_facets)
        if self.threshold >= 0:
            # An item with three genres leaves the answer uncertain even when it is the only one.
            gain = entropy - candidates @ self._own_entropy / count
            recommends |= gain.amax(1) < NOTHING_TO_LEARN
        action = facet.masked_fill(recommends, self.data.n_facets)
        return Preferences(functional.one_hot(action, self.data.n_facets + 1).log())


def tune_threshold(trainer: PolicyTrainer) -> None:
    """The published MaxEnt has one only for a user who may leave."""
    if trainer.game.user.patience < 1:
        trainer.tune("Entropy threshold", trainer.agent.policy.get_buffer("threshold"), THRESHOLDS)


class MaxEnt(FacetAgent[MaxEntConfig]):
    Config = MaxEntConfig
    recommender_class = FactorizationMachine

    @classmethod
    def make_policy(cls, recommender: Recommender, config: MaxEntConfig) -> Policy:
        return MaxEntropy(recommender.data, enough_facets=config.enough_facets or torch.inf)

    def fit_policy(self, trainer: PolicyTrainer) -> None:
        tune_threshold(trainer)


class MaxEntFull(MaxEnt):
    """Asks about every facet."""

    def fit_policy(self, trainer: PolicyTrainer) -> None:
        self.policy.get_buffer("threshold").fill_(-1)


class MaxEntAtK(MaxEntFull):
    """Asks until it knows the number of facets that its name ends in."""

    @classmethod
    def configure(cls, settings: TrainSettings) -> MaxEntConfig:
        named = {"enough_facets": settings.agent.partition("@")[2]}
        return super().configure(settings.but(config=named | settings.config))
