"""Where a target stands among all items."""

import torch
from torch import Tensor


def target_ranks(scores: Tensor, targets: Tensor, tie_draws: Tensor | float) -> Tensor:
    """Ranks from 1, or inf where the target is not listed. A uniform draw breaks each tie."""
    own = scores.gather(1, targets[:, None])
    above = (scores > own).sum(1, dtype=torch.int32)
    level = (scores == own).sum(1, dtype=torch.int32)
    ranks = 1 + above + (tie_draws * level).floor()
    return torch.where(own[:, 0] > -torch.inf, ranks, torch.inf)


def reciprocal_ranks(ranks: Tensor, cutoff: int = 100) -> Tensor:
    """Equation 5.11's terms: 0 beyond the cutoff."""
    return torch.where(ranks <= cutoff, 1 / ranks, 0)
