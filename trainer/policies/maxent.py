"""The rule-based baselines of sections 4.3.2 and 5.3.3: ask what is most uncertain."""

import torch
from torch import Tensor
from torch.nn import functional

from trainer.policies.base import Policy, Preferences, Situation
from trainer.tensors import DatasetTensors


class MaxEntropy(Policy):
    """Asks for the facet whose answer has the highest entropy over the candidate items.

    It recommends once `enough_facets` are known, or no entropy is above `threshold` bits.
    """

    threshold: Tensor

    def __init__(
        self, data: DatasetTensors, threshold: float = 1e-4, enough_facets: float = torch.inf
    ) -> None:
        super().__init__(data)
        self.enough_facets = enough_facets
        self.register_buffer("threshold", torch.tensor(threshold))

    def forward(self, situation: Situation) -> Preferences:
        candidates = (situation.scores > -torch.inf).float()
        chances = self.data.answer_chances(candidates) / candidates.sum(1, keepdim=True).clamp(
            min=1
        )
        entropy = self.data.entropy_by_facet(chances).masked_fill(~situation.askable, -torch.inf)
        highest, facet = entropy.max(1)
        known = (situation.belief.stated > 0.5).sum(1)
        recommends = (highest <= self.threshold) | (known >= self.enough_facets)
        action = facet.masked_fill(recommends, self.data.n_facets)
        return Preferences(functional.one_hot(action, self.data.n_facets + 1).log())
