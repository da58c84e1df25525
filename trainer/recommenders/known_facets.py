"""Table 5.1's protocol: how high the target ranks as more of its facets are said."""

import numpy as np
import pandas as pd
import torch

from trainer.data.dataset import Split
from trainer.evaluation.ranking import reciprocal_ranks
from trainer.recommenders.base import Recommender
from trainer.simulation.game import FacetGame


@torch.no_grad()
def reciprocal_ranks_by_facets(
    recommender: Recommender,
    game: FacetGame,
    split: Split,
    dialogues: int,
    seed: int,
    facets: int = 7,
    hide_seen: bool = False,
    cutoff: int = 100,
) -> pd.DataFrame:
    """A row for each dialogue: its `user`, and a column for each number of facets said."""
    data, facets, tables = game.data, min(facets, game.data.n_facets), []
    for users in game.meet(split, dialogues, seed):
        profile = recommender.profile(users.audience)
        seen = data.seen_by(users.audience.users) if hide_seen else None
        columns = {"user": users.audience.users}
        for said, belief in enumerate(game.beliefs_of(users, facets), 1):
            scores = recommender.scores(profile, belief)
            scores = scores if seen is None else scores.masked_fill(seen, -np.inf)
            ranks = users.ranks(slice(None), scores)
            columns[str(said)] = reciprocal_ranks(ranks, cutoff).cpu().numpy()
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)
