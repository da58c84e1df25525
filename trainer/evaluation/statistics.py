"""Means with their uncertainty. One user's dialogues are alike, so users are the unit."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float  # of the 95% interval
    high: float
    p_value: float  # two-sided, against a true mean of zero


def estimate(values: ArrayLike, clusters: ArrayLike) -> Estimate:
    """The mean of `values`, with a cluster-robust t interval; NaN bounds for a single cluster."""
    numbers = np.asarray(values, dtype=float)
    mean = float(numbers.mean())
    totals = np.bincount(np.unique(clusters, return_inverse=True)[1], numbers - mean)
    count = len(totals)
    if count < 2:
        return Estimate(mean, np.nan, np.nan, np.nan)
    error = float(np.sqrt(count / (count - 1) * (totals**2).sum()) / len(numbers))
    margin = float(special.stdtrit(count - 1, 0.975)) * error
    p_value = 2 * special.stdtr(count - 1, -abs(mean) / error) if error else mean == 0
    return Estimate(mean, mean - margin, mean + margin, float(p_value))


def paired_difference(ours: ArrayLike, theirs: ArrayLike, clusters: ArrayLike) -> Estimate:
    """How much `ours` exceeds `theirs`, measured on the same cases."""
    return estimate(np.asarray(ours, dtype=float) - np.asarray(theirs, dtype=float), clusters)
