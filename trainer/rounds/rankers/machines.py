"""EAR's factorization machine (Lei et al. 2020), its plain form, and its reflection."""

import numpy as np
from torch import Tensor
from torch.nn import functional

from trainer.rounds.rankers.embedding import EmbeddingRanker, Tables
from trainer.rounds.state import REJECTED, YES, Rounds, Transcript

PASSES, PAIRS, RATE, DECAY = 4, 32, 0.01, 0.001  # of a reflection; the rate was chosen on dev


class AttributeMachine(EmbeddingRanker):
    """With negatives from all items and from the candidates, and the attribute task."""

    stage = "Attribute-aware factorization machine"

    def query(self, user: Tensor, heard: Transcript, tables: Tables) -> Tensor:
        return user + heard.sum_of(YES, tables.values)

    def preferences(self, rounds: Rounds) -> Tensor:
        """Each value's summed cosines with the user and with the accepted values."""
        values = functional.normalize(self.values)
        summed = functional.normalize(rounds.profile) + rounds.sum_of(YES, values)
        return summed * (5 / rounds.count(YES).clamp(min=1)) @ values.T


class PlainMachine(AttributeMachine):
    """CRM's: negatives from all items, and no second task."""

    stage = "Factorization machine"
    candidate_negatives = value_negatives = 0


class ReflectingMachine(AttributeMachine):
    """After a failed list, learns that the user's train items beat the items of that list."""

    trained_as = AttributeMachine

    def learn(self, rounds: Rounds) -> Tensor:
        history, users = self.data.history, rounds.users.cpu().numpy()
        reflects = (rounds.outcomes[:, -1] == REJECTED) & (rounds.items[:, -1, 0] >= 0)
        rows = (reflects & self.data.tensor(self._has_history[users])).nonzero()[:, 0]
        chosen, users = rounds[rows], users[rows.cpu().numpy()]
        steps = np.arange(PAIRS) / PAIRS  # evenly through a history, and through the list
        places = history.indptr[users, None] + steps * np.diff(history.indptr)[users, None]
        liked = self.data.tensor(history.indices[places.astype(int)]).long()
        listed = chosen.items[:, -1]
        turns = self.data.tensor(np.arange(PAIRS)) % (listed >= 0).sum(1, keepdim=True)
        gaps = self.items[liked] - self.items[listed.gather(1, turns)]

        # The user and the accepted values all take the same step, and only their sum is ever
        # used, so each dialogue keeps its update in its own user vector.
        user, accepted = chosen.profile, chosen.sum_of(YES, self.values)
        for _ in range(PASSES):
            errors = (-gaps @ (user + accepted)[..., None]).sigmoid()
            user = user + RATE * ((1 + chosen.count(YES)) * (errors * gaps).sum(1) - DECAY * user)
        return rounds.profile.index_copy(0, rows, user)
