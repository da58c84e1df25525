"""The metrics of one run's recommender."""

import math
from typing import Any

import numpy as np
import torch

from trainer.agents.facets.base import FacetAgent
from trainer.core.game import liked_rows
from trainer.data.dataset import Split
from trainer.errors import InputError
from trainer.evaluation.metrics import NAMES, metrics_of_ranks
from trainer.evaluation.statistics import estimate
from trainer.recommenders.held_out import HeldOut
from trainer.recommenders.known_facets import reciprocal_ranks_by_facets
from trainer.runs import Run


def run_metrics(
    run: Run,
    k: int = 10,
    facets: int = 0,
    split: Split = Split.TEST,
    keep_seen: bool = False,
    dialogues: int = 20_000,
    seed: int = 0,
) -> dict[str, Any]:
    """Of the run's recommender: before a word is said or, with `facets`, after that many are."""
    data = run.data
    if facets > data.n_facets:
        raise InputError(f"{run.folder}: its dataset has only {data.n_facets} facets")
    agent, user = run.agent, run.record.settings.user
    held_out = HeldOut(data, agent.prior_scores)
    if facets:
        if not isinstance(agent, FacetAgent):
            raise InputError(f"{run.folder}: a yes-no user says no facets; leave out --facets")
        game = agent.open_game(run, user, split, seed)
        found = reciprocal_ranks_by_facets(
            agent.recommender, game, split, dialogues, seed, facets, not keep_seen, k
        )
        ranks = (1 / torch.tensor(found[[str(facets)]].to_numpy())).round()
        counts = torch.ones(len(ranks), dtype=torch.int64)
        table = metrics_of_ranks(ranks, counts, k).assign(user=found["user"])
    else:
        liked = data.dataset.pairs[split][liked_rows(data, user, split)]
        table = held_out.lists(liked, k, keep_seen, seed)
    means = {name: estimate(table[name], table["user"]) for name in NAMES}
    figures = {name: np.clip([e.mean, e.low, e.high], 0, 1).tolist() for name, e in means.items()}
    if not facets and len(errors := held_out.rating_errors(split)):
        squared = estimate(errors["squared"], errors["user"])
        figures["rmse"] = (
            np.clip([squared.mean, squared.low, squared.high], 0, None) ** 0.5
        ).tolist()
    return {
        "split": split.value,
        "k": k,
        "facets": facets,
        "items": data.n_items,
        "dialogues" if facets else "users": len(table),
        **{name: mean for name, (mean, _, _) in figures.items()},
        "intervals": {
            name: None if math.isnan(low) else (low, high)
            for name, (_, low, high) in figures.items()
        },
    }
