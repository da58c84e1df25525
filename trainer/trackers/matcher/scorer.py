"""A sparse softmax over each choice's candidates and stances, and "none of them"."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize, minimize_scalar

Floats = NDArray[np.float64]
PENALTY = 0.5  # on squared weights; chosen by cross-validation
STEPS = 150
# Refusing builds on wanting: both need the words to mention the value at all.
_MIXING = np.array([[1.0, 1, 0], [0, 1, 0], [0, 0, 1]])


class Stance(IntEnum):
    """What a user may do with a candidate, other than nothing."""

    WANTS = 0  # for a yes/no facet, says yes
    REFUSES = 1  # or says no
    SHRUGS = 2


@dataclass(frozen=True, slots=True)
class Candidate:
    facet: int
    values: tuple[int, ...]  # none where the facet itself is the subject
    stances: tuple[bool, bool, bool]  # which are possible
    features: list[str]
    span: tuple[int, int] | None = None  # in characters


@dataclass(frozen=True, slots=True)
class Decisions:
    """At most one candidate of each choice is meant."""

    choices: list[list[Candidate]]
    adds: bool  # its values join those given earlier


@dataclass(frozen=True)
class Example:
    choice: list[Candidate]
    right: list[tuple[int, Stance]]  # any of these is right; with none, nothing was meant
    weight: float = 1.0


class _Table:
    """Choices as arrays, a row for each candidate."""

    def __init__(self, choices: Sequence[list[Candidate]], columns: dict[str, int]) -> None:
        candidates = [candidate for choice in choices for candidate in choice]
        unknown = len(columns)
        found = [columns.get(name, unknown) for c in candidates for name in c.features]
        ends = np.cumsum([0, *(len(candidate.features) for candidate in candidates)])
        shape = len(candidates), unknown + 1
        self.features = sparse.csr_array((np.ones(len(found)), found, ends), shape)[:, :unknown]
        self.possible = np.array([c.stances for c in candidates], bool).reshape(-1, len(Stance))
        sizes = [len(choice) for choice in choices]
        self.starts = np.cumsum([0, *sizes])[:-1]
        self.choice = np.repeat(np.arange(len(choices)), sizes)

    def odds(self, weights: Floats) -> Floats:
        """[candidates, stances], against nothing being meant."""
        return np.exp((self.features @ weights @ _MIXING).clip(-50, 50)) * self.possible

    def totals(self, odds: Floats) -> Floats:
        return np.bincount(self.choice, odds.sum(axis=1), len(self.starts)).astype(float)


class _Objective:
    def __init__(self, examples: Sequence[Example], columns: dict[str, int]) -> None:
        self.table = _Table([example.choice for example in examples], columns)
        self.importance = np.array([example.weight for example in examples])
        self.nothing = np.array([not example.right for example in examples])
        self.right = np.zeros_like(self.table.possible)
        for start, example in zip(self.table.starts, examples, strict=True):
            for candidate, stance in example.right:
                self.right[start + candidate, stance] = True

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        """The negative log likelihood, and its gradient."""
        table = self.table
        odds = table.odds(weights)
        everything = 1 + table.totals(odds)
        right = self.nothing + table.totals(odds * self.right)
        errors = (
            odds / everything[table.choice, None] - odds * self.right / right[table.choice, None]
        )
        errors *= self.importance[table.choice, None]
        return self.importance @ np.log(everything / right), table.features.T @ (errors @ _MIXING.T)


@dataclass(frozen=True)
class Scorer:
    columns: dict[str, int]  # a feature's row in `weights`
    weights: Floats  # [features, stances]
    sharpness: float = 1.0  # the inverse of a temperature

    @classmethod
    def untrained(cls) -> Self:
        return cls({}, np.zeros((0, len(Stance))))

    def trained(self, examples: Sequence[Example]) -> Self:
        """Weights that fit `examples` and stay near the present ones."""
        # A feature that occurs once is left out, unless its example counts for more than one.
        uses = Counter(name for e in examples for c in e.choice for name in c.features)
        uses.update(n for e in examples if e.weight > 1 for c in e.choice for n in c.features)
        names = dict.fromkeys([*self.columns, *sorted(n for n, count in uses.items() if count > 1)])
        columns = {name: column for column, name in enumerate(names)}
        centre = np.pad(self.weights, [(0, len(columns) - len(self.columns)), (0, 0)])
        objective = _Objective(examples, columns)
        # Frequent features take smaller steps, which evens out the curvature.
        scale = (1 + 0.1 * objective.table.features.sum(axis=0))[:, None] ** -0.25

        def loss(flat: Floats) -> tuple[float, Floats]:
            change = flat.reshape(centre.shape) * scale
            value, gradient = objective(centre + change)
            gradient = (gradient + 2 * PENALTY * change) * scale
            return value + PENALTY * (change**2).sum(), gradient.ravel()

        options = {"maxiter": STEPS, "maxcor": 6, "ftol": 1e-4}
        best = minimize(loss, np.zeros(centre.size), jac=True, method="L-BFGS-B", options=options)  # type: ignore[call-overload]
        weights = centre + best.x.reshape(centre.shape) * scale
        return replace(self, columns=columns, weights=weights)

    def calibrated(self, examples: Sequence[Example]) -> Self:
        """With the temperature that best fits `examples`, which training must not have seen."""
        if not examples:
            return self
        objective = _Objective(examples, self.columns)

        def loss(sharpness: float) -> float:  # a few easy examples are no reason for certainty
            return objective(self.weights * sharpness)[0] + 10 * (sharpness - 1) ** 2

        return replace(self, sharpness=float(minimize_scalar(loss, bounds=(0.3, 1.2)).x))

    def probabilities(self, choices: Sequence[list[Candidate]]) -> Floats:
        """[candidates, stances], the choices' candidates laid end to end."""
        table = _Table(choices, self.columns)
        odds = table.odds(self.weights * self.sharpness)
        return odds / (1 + table.totals(odds))[table.choice, None]
