"""Readable bins for a range facet."""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from trainer.data.spec import CALENDAR_YEAR, Bin

BINS = 5
FEW_NUMBERS = 7  # up to here, each distinct number has a bin of its own
LEEWAY = 0.4  # the share of a bin by which a bound may move to reach a rounder number


def make_bins(
    numbers: NDArray[np.float64], unit: str = "", bounds: Sequence[float] = ()
) -> tuple[Bin, ...]:
    """Bins between `bounds`; by default, between round numbers that share items about evenly."""
    distinct = np.unique(numbers)
    bounds = sorted(set(bounds))
    if not bounds and len(distinct) <= FEW_NUMBERS:
        labels = [_with_unit(_digits(number, unit), unit) for number in distinct]
        bounds = distinct[1:].tolist()
    else:
        bounds = bounds or _round_bounds(numbers) or [float(distinct[len(distinct) // 2])]
        step = _step(np.append(distinct, bounds))
        ends = zip([None, *bounds], [*bounds, None], strict=True)
        labels = [_label(low, high, unit, step) for low, high in ends]
    return tuple(
        Bin(label=label, below=below) for label, below in zip(labels, [*bounds, None], strict=True)
    )


def _round_bounds(numbers: NDArray[np.float64]) -> list[float]:
    bounds = set()
    for step in range(1, BINS):
        shares = (step - LEEWAY) / BINS, (step + LEEWAY) / BINS
        low, high = np.quantile(numbers, shares, method="nearest").tolist()
        if low < high:
            bounds.add(_roundest(low, high))
        elif (above := numbers[numbers > high]).size:  # one number fills the whole stretch
            bounds.add(_roundest(high, float(above.min())))
    return sorted(bounds)


def _roundest(low: float, high: float) -> float:
    """The roundest number above `low` and not above `high`, the most central of equals."""
    power = math.ceil(math.log10(max(abs(low), abs(high))))
    for step in (size * 10.0**p for p in range(power, power - 12, -1) for size in (1, 0.5)):
        nearest = round((low + high) / 2 / step)
        for multiple in (nearest, nearest + 1):
            if low < (bound := float(f"{multiple * step:.13g}")) <= high:
                return bound
    return high


def _step(numbers: NDArray[np.float64]) -> float:
    """The gap between possible numbers, such as counts or half stars; 0 where there is none."""
    steps = (1, 0.5) if numbers.max() <= 10 else (1,)
    return next((step for step in steps if not np.any(numbers % step)), 0)


def _label(low: float | None, high: float | None, unit: str, step: float) -> str:
    is_year = unit == CALENDAR_YEAR
    if high is None:
        assert low is not None
        return _with_unit(_digits(low, unit), unit) + (" or later" if is_year else " or more")
    if low is None:
        return ("before " if is_year else "under ") + _with_unit(_digits(high, unit), unit)
    ends = dict.fromkeys(_digits(end, unit) for end in (low, high - step))
    return _with_unit((" to " if low < 0 else "-").join(ends), unit)


def _digits(number: float, unit: str) -> str:
    return f"{number:.15g}" if unit == CALENDAR_YEAR else f"{number:,.15g}"


def _with_unit(digits: str, unit: str) -> str:
    if unit == CALENDAR_YEAR:
        return digits
    if digits == "1":
        unit = re.sub(r"(?<=\w\w[^ie])s$", "", unit)  # "1 bedroom"
    return f"{digits} {unit}" if unit[:1].isalpha() else digits + unit
