"""How well each item explains what a user is believed to have said."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from trainer.core.tensors import DatasetTensors, SparseMap
from trainer.trackers.base import Belief

FIRST_ODDS = -3.0  # log odds of a mistake, and of forgetting, before any training
HUMAN_MISTAKES = 0.002  # the least chance that a person's answer says nothing of their target
REFUSAL_ODDS = 0.001  # of an item with a refused value, against one without


class AnswerLikelihood(nn.Module):
    """For each facet, against the chance of the same answer about any item:

        silence + stated * (mistake + (1 - mistake) * P(values | item) / P(values))
                + dontknow * (forgot + (1 - forgot) * P(no value | item) / P(no value))

    Silence, mistakes and forgetting keep this above zero, so no item is ever ruled out. What a
    user volunteers has its own rate of mistakes, and mistakes may favour popular items or not.
    """

    def __init__(self, data: DatasetTensors) -> None:
        super().__init__()
        self.data = data
        self.mistake_odds = nn.Parameter(torch.zeros(data.n_facets))
        self.forgetting_odds = nn.Parameter(torch.zeros(data.n_facets))
        self.vagueness = nn.Parameter(torch.zeros(()))
        self.volunteering_odds = nn.Parameter(torch.zeros(()))
        self.evenness = nn.Parameter(torch.zeros(()))
        self.speaks_to_people = False

        usage = data.tensor(data.popularity + 1).float()
        self._usual = data.answer_chances(usage[None] / usage.sum())[0].clamp(min=1e-9)
        even = data.answer_chances(torch.ones_like(usage)[None] / data.n_items)[0].clamp(min=1e-9)
        self._log_rarity = (even / self._usual).log()
        # An item with few known facets is the likelier to be opened with any one of them.
        self._log_known = data.tensor((data.catalog.value_counts > 0).sum(1)).clamp(min=1).log()
        # Items that give an answer with the same chance share a column, which makes the sum of
        # logs one sparse product.
        entries = data.answers.tocoo()
        kinds, column = np.unique([entries.col, entries.data], axis=1, return_inverse=True)
        self._answer, self._chance = data.tensor(kinds[0]).long(), data.tensor(kinds[1]).float()
        ones = np.ones(entries.nnz), (entries.row, column)
        shape = data.n_items, kinds.shape[1]
        self._sum_columns = SparseMap(sparse.csr_array(ones, shape=shape), data.device)

    def forward(self, belief: Belief, volunteered: Tensor | float = 0) -> Tensor:
        """[dialogues, items]: log likelihoods, up to a constant for each dialogue."""
        data = self.data
        mistake = (FIRST_ODDS + self.mistake_odds + volunteered * self.volunteering_odds).sigmoid()
        forgot = (FIRST_ODDS + self.forgetting_odds).sigmoid()
        if self.speaks_to_people:  # "any director" says nothing about the target's director
            mistake, forgot = mistake.clamp(min=HUMAN_MISTAKES), torch.ones_like(forgot)
        usual = self._usual * (self.evenness * self._log_rarity).exp()
        usual_values, usual_none = usual.split([data.n_values, data.n_facets])
        told, untold = belief.stated * (1 - mistake), belief.dontknow * (1 - forgot)
        floor = (1 - told - untold).clamp(min=1e-5)
        per_value = told / floor / data.sum_by_facet(belief.values * usual_values).clamp(min=1e-12)
        gains = torch.cat(
            [belief.values * per_value[:, data.facet_of_value], untold / floor / usual_none], dim=1
        )
        scores = self._sum_columns((gains[:, self._answer] * self._chance).log1p())
        if (belief.excluded > 0.01).any():
            refusals = (1 - (1 - REFUSAL_ODDS) * belief.excluded.clamp(max=1)).log()
            scores = scores + data.sum_over_own_values(refusals)
        return scores if self.speaks_to_people else scores - self.vagueness * self._log_known
