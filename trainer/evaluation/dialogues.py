"""The measures of section 4.3.2, from a table of dialogues."""

import math
from typing import Any

import numpy as np
import pandas as pd

from trainer.evaluation.statistics import estimate


def dialogue_measures(outcomes: pd.DataFrame) -> pd.DataFrame:
    """A column for each measure, whose mean is that measure. The last three add up to failure."""
    rank, failed = outcomes["rank"], ~outcomes["success"]
    return pd.DataFrame(
        {
            "success_rate": outcomes["success"],
            "average_turns": outcomes["turns"],
            "average_return": outcomes["return"],
            "wrong_quit_rate": np.isinf(rank),  # a misunderstanding ruled the target out
            "low_rank_rate": failed & np.isfinite(rank),
            "left_rate": rank.isna(),  # the user left before any list
        }
    )


def summarize(outcomes: pd.DataFrame) -> dict[str, Any]:
    estimates = {
        str(name): estimate(column, outcomes["user"])
        for name, column in dialogue_measures(outcomes).items()
    }
    return {
        "dialogues": len(outcomes),
        **{name: found.mean for name, found in estimates.items()},
        "intervals": {
            name: None if math.isnan(found.low) else _within_limits(name, found.low, found.high)
            for name, found in estimates.items()
        },
    }


def _within_limits(name: str, low: float, high: float) -> tuple[float, float]:
    return (max(low, 0.0), min(high, 1.0)) if name.endswith("_rate") else (low, high)
