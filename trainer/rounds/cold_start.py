"""ConTS's own setting: users who were never seen, and who volunteer nothing."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from trainer.core.game import Audience
from trainer.core.loop import Step, converse, outcomes
from trainer.data.dataset import Dataset, Split
from trainer.errors import InputError
from trainer.fitting import seeded
from trainer.policies.base import Situation
from trainer.rounds.agent import RoundsAgent
from trainer.rounds.game import RoundsGame
from trainer.rounds.state import Rounds

NEW_SHARE = 0.3


def with_new_users(dataset: Dataset, seed: int) -> Dataset:
    """Some users keep only their test pairs, and the others keep all but those."""
    is_new = np.random.default_rng(seed).permutation(dataset.n_users) < NEW_SHARE * dataset.n_users
    pairs = {
        split: own[is_new[own.users] == (split is Split.TEST)]
        for split, own in dataset.pairs.items()
    }
    if not all(map(len, pairs.values())):
        raise InputError(f"{dataset.folder}: too few users to set some aside as new")
    return replace(dataset, pairs=pairs, fingerprint=f"{dataset.fingerprint}, new users {seed}")


@dataclass
class _Remembering(RoundsAgent):
    """Starts each dialogue with the profile that its user's last one ended with."""

    profiles: dict[int, Tensor] = field(default_factory=dict)

    def start(self, audience: Audience) -> Rounds:
        fresh = super().start(audience)
        pairs = zip(audience.users.tolist(), fresh.profile, strict=True)
        return replace(fresh, profile=torch.stack([self.profiles.get(u, new) for u, new in pairs]))

    def remember(self, steps: Iterable[Step[Situation[Rounds]]]) -> None:
        for step in steps:
            if len(ends := (~step.reaction.goes_on).nonzero()[:, 0]):
                before = step.situation.belief.after(step.decision.action)[ends]
                last = self.listen(before, None, step.reaction.said[ends])
                self.profiles.update(zip(last.users.tolist(), last.profile, strict=True))


@torch.no_grad()
def simulate_visits(
    agent: RoundsAgent, game: RoundsGame, seed: int, remembers: bool
) -> pd.DataFrame:
    """As `simulate` on all test pairs, but each user's dialogues come one after another."""
    rng, pairs = np.random.default_rng(seed), game.targets(Split.TEST)
    pairs = pairs[rng.permutation(len(pairs))]
    visit = pd.Series(pairs.users).groupby(pairs.users).cumcount().to_numpy()
    keeper, tables = _Remembering(**vars(agent)), []
    with seeded(seed):
        for number in range(visit.max() + 1):
            visitors = pairs[visit == number]
            for start in range(0, len(visitors), game.batch):
                batch = visitors[start : start + game.batch]
                users = game.users(batch, rng)
                steps = list(converse(keeper, users, None))
                tables.append(outcomes(users, steps))
                if remembers:
                    keeper.remember(steps)
    return pd.concat(tables, ignore_index=True)
