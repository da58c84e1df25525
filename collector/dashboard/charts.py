"""The geometry of charts. Templates draw them as SVG, so that they follow the page's colours."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

MOST_STEPS = 4


@dataclass(frozen=True)
class Axis:
    ticks: list[float]  # round numbers, of which the first and the last are its ends

    def share(self, value: float) -> float:
        """How far along the axis `value` lies, from 0 to 1."""
        return min(max((value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 0), 1)


def axis(values: Iterable[float], of_proportions: bool = False) -> Axis:
    finite = list(filter(math.isfinite, values))
    low, high = min(finite, default=0), max(finite, default=0)
    if of_proportions:  # an interval may reach past 0 or 1, but no axis does
        low, high = max(low, 0), min(high, 1)
        low, high = (low, high) if low < high else (0, 1)
    least = (high - low or abs(high) or 1) / MOST_STEPS
    power = 10.0 ** math.floor(math.log10(least))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= least)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)
    return Axis([round(multiple * step, 12) for multiple in range(first, last + 1)])
