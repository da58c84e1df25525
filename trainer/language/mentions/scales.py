"""Range facets as scales: which bins an amount, or a word such as "short", reaches."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from trainer.data.ontology import Facet
from trainer.data.spec import CALENDAR_YEAR
from trainer.language.mentions.quantities import DECADE, UNITS, Quantity, QuantityReader
from trainer.language.mentions.words import Sentence, is_content, stem

Interval = tuple[float, float]  # low <= x < high; a single number has both ends equal
_CENTURY_TURN = 30  # "the 20s" are the 2020s, and "the 30s" the 1930s
_YEARS = 1500, 2100
_MONEY = ("dollars", "euros", "pounds")


@dataclass(frozen=True)
class Scale:
    bins: tuple[Interval, ...]
    unit: str  # a stem, or CALENDAR_YEAR

    @classmethod
    def of(cls, facet: Facet) -> Self | None:
        """The facet's bins or, where it has none but is all numbers, what its labels say."""
        if facet.bounds:
            bins = tuple(
                (-math.inf if low is None else low, math.inf if high is None else high)
                for low, high in facet.bounds
            )
            return cls(bins, stem("".join(Sentence(facet.unit).words[:1])))
        read = []
        for label in map(Sentence, facet.values):
            quantity = next(QuantityReader().read(label), None)
            if quantity is None or any(map(is_content, label.words[: quantity.start])):
                return None
            rest = label.words[quantity.stop :]
            if len(rest) > 1:
                return None
            read.append((quantity, quantity.unit or stem("".join(rest))))
        if not read:
            return None
        dated = all(unit == DECADE or (not unit and _is_year(q.low)) for q, unit in read)
        scale = cls((), CALENDAR_YEAR if dated else max(unit for _, unit in read))
        return cls(tuple(scale.interval(quantity) for quantity, _ in read), scale.unit)

    @property
    def dimension(self) -> str:
        """What the scale measures, as english.toml names it."""
        if self.unit == CALENDAR_YEAR:
            return "calendar"
        dimension = UNITS.get(self.unit, ("",))[0]
        return "money" if dimension in _MONEY else dimension

    @cached_property
    def _edges(self) -> list[float]:
        return sorted({edge for ends in self.bins for edge in ends if math.isfinite(edge)}) or [0]

    @cached_property
    def _best(self) -> float | None:
        """The top mark, if the scale could be a score."""
        if self.dimension not in ("", "stars", "percent"):
            return None
        return next((best for best in (5, 10, 100) if self._edges[-1] <= best), None)

    def fit(self, quantity: Quantity) -> str | None:
        """How well the amount suits this scale, or None if it cannot be meant for it."""
        if self.unit == CALENDAR_YEAR:
            if quantity.unit == DECADE:
                return "unit"
            if quantity.unit or quantity.out_of or quantity.low != int(quantity.low):
                return None
            short = _CENTURY_TURN <= quantity.low < 100
            return "unit" if _is_year(quantity.low) else "two digits" if short else None
        if quantity.unit == DECADE:
            return "decade" if self._best == 100 and quantity.low < 100 else None
        if quantity.out_of:
            return {None: None, quantity.out_of: "unit"}.get(self._best, "converted")
        number, low, high = quantity.low, self._edges[0], self._edges[-1]
        if quantity.unit and (factor := self._factor(quantity)):
            usual = quantity.relation or self._best or low / 10 <= number * factor
            return "unit" if usual else "far"  # "back in 5 minutes"
        if quantity.unit and not self._borrows(quantity):
            return None
        if quantity.unit:
            return "unit" if quantity.unit == "star" else "converted"
        if number in self._edges or quantity.high in self._edges:
            return "edge"
        if low <= number <= high:
            return "year-like" if _is_year(number) else "inside"
        near = low / 3 <= number <= (self._best or 3 * high)
        return "near" if near else "far" if not self._best or number <= self._best else None

    def _borrows(self, quantity: Quantity) -> bool:
        """People give stars and percentages to a score that has no unit."""
        allowed = {"stars": (5, 10), "percent": (100,)}.get(UNITS.get(quantity.unit, ("",))[0], ())
        return not self.unit and self._best in allowed and quantity.low <= (self._best or 0)

    def _factor(self, quantity: Quantity) -> float | None:
        """What turns the amount's unit into the scale's."""
        said, own = UNITS.get(quantity.unit), UNITS.get(self.unit)
        if said and own and said[0] == own[0] != "other":
            return said[1] / own[1]
        return 1 if quantity.unit == self.unit else None

    def interval(self, quantity: Quantity) -> Interval:
        low, high = quantity.low, quantity.high
        if self.unit == CALENDAR_YEAR:
            low, high = _full_year(low), _full_year(high) + (10 if quantity.unit == DECADE else 1)
        elif quantity.unit == DECADE:
            high += 10
        else:
            factor = self._factor(quantity) or 1
            if self.bins and self._best:
                of_five = quantity.unit == "star" and high <= 5
                factor = self._best / (quantity.out_of or (5 if of_five else self._best))
                factor = 1 if quantity.unit == self.unit and not quantity.out_of else factor
            low, high = round(low * factor, 6), round(high * factor, 6)
        return {
            "above": (high if low < high else math.nextafter(high, math.inf), math.inf),
            "from": (low, math.inf),
            "below": (-math.inf, low),
            "upto": (-math.inf, high if self._has_width else math.nextafter(high, math.inf)),
        }.get(quantity.relation, (low, high))

    @cached_property
    def _has_width(self) -> bool:
        return self.unit == CALENDAR_YEAR or any(low < high for low, high in self.bins)

    def reached(self, quantity: Quantity) -> list[int]:
        """The bins that hold any of the amount."""
        low, high = self.interval(quantity)
        if low < high and not self._has_width and not quantity.relation:
            high = math.nextafter(high, math.inf)  # "2 to 4" includes 4
        reached = [at for at, ends in enumerate(self.bins) if _meet(ends, (low, high))]
        if self.unit == CALENDAR_YEAR and quantity.unit != DECADE and len(reached) > 1:
            # "1980 to 1990" means the 80s, although it names the first year of the 90s.
            return [at for at in reached if not self.bins[at][0] == high - 1 < self.bins[at][1] - 1]
        return reached

    def end(self, which: str) -> list[int]:
        """The `low` or the `high` bins: about two fifths of them."""
        order = sorted(range(len(self.bins)), key=self.bins.__getitem__, reverse=which == "high")
        return sorted(order[: max(1, round(0.4 * len(order)))])


def _meet(first: Interval, second: Interval) -> bool:
    for (low, high), (other_low, other_high) in ((first, second), (second, first)):
        if low == high:
            return other_low <= low < other_high or low == other_low
    return first[0] < second[1] and second[0] < first[1]


def _is_year(number: float) -> bool:
    return _YEARS[0] <= number <= _YEARS[1] and number == int(number)


def _full_year(number: float) -> float:
    return number if number >= 100 else number + (2000 if number < _CENTURY_TURN else 1900)
