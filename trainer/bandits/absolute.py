"""The absolute model (Christakopoulou et al., 2016): a user likes an item if a + b + u·v, with
unit Gaussian noise, is above zero.

With biases a and b, a user is the vector (u, a, 1) and an item (v, 1, b), so that an affinity is
one dot product.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

TRAIT_VARIANCE, BIAS_VARIANCE = 10.0, 1.0
USER_ONE, ITEM_ONE = -1, -2  # the places of the constant


@dataclass(frozen=True)
class Gaussians:
    """Beliefs about vectors."""

    mean: Tensor  # [count, dimensions]
    covariance: Tensor  # [count, dimensions, dimensions]

    @property
    def second_moment(self) -> Tensor:
        return self.covariance + self.mean[:, :, None] * self.mean[:, None]

    def repeat(self, count: int) -> "Gaussians":
        return Gaussians(self.mean.repeat(count, 1), self.covariance.repeat(count, 1, 1))

    def pooled(self) -> "Gaussians":
        """One Gaussian for a further member of the same population."""
        mean = self.mean.mean(0, keepdim=True)
        around = Gaussians(self.mean - mean, self.covariance)
        return Gaussians(mean, around.second_moment.mean(0, keepdim=True))


def probit_slopes(means: Tensor, variances: Tensor | float, signs: Tensor) -> tuple[Tensor, Tensor]:
    """The slope and the negative curvature, at its mean, of the log chance of a Gaussian's sign.

    On seeing that sign, whatever has covariance c with it moves by c times the slope, and loses c²
    times the curvature of its variance.
    """
    deviations = variances**0.5
    margins = signs * means / deviations
    ratios = (-margins.square() / 2 - torch.special.log_ndtr(margins)).exp() / math.sqrt(math.tau)
    return signs * ratios / deviations, (ratios * (ratios + margins)).clamp(0, 1) / variances


@dataclass(frozen=True)
class Opinions:
    """Likes and dislikes, seen offline."""

    users: np.ndarray
    items: np.ndarray
    signs: np.ndarray  # 1 or -1
    weights: np.ndarray  # how many opinions each stands for
    shape: tuple[int, int]  # users, items


@dataclass(frozen=True)
class AbsoluteModel:
    newcomer: Gaussians  # one, for a user of whom nothing is known
    items: Gaussians

    @classmethod
    def untrained(cls, items: int, traits: int = 4) -> "AbsoluteModel":
        return cls(_prior(traits, USER_ONE), _prior(traits, ITEM_ONE).repeat(items))

    @classmethod
    def fit(
        cls, opinions: Opinions, traits: int = 4, sweeps: int = 15, seed: int = 0
    ) -> "AbsoluteModel":
        """Users and items take turns at a Newton step, each allowing for the other's doubt."""
        rng = torch.Generator().manual_seed(seed)
        users = _prior(traits, USER_ONE).repeat(opinions.shape[0])
        items = _prior(traits, ITEM_ONE).repeat(opinions.shape[1])
        items.mean[:, :traits] = torch.randn(len(items.mean), traits, generator=rng)
        items = Gaussians(items.mean, 0 * items.covariance)
        for _ in range(sweeps):
            users = _step(users, items, opinions.users, opinions.items, opinions, USER_ONE)
            items = _step(items, users, opinions.items, opinions.users, opinions, ITEM_ONE)
        return cls(users.pooled(), items)


def _prior(traits: int, one: int) -> Gaussians:
    variances = torch.tensor([TRAIT_VARIANCE] * traits + [BIAS_VARIANCE] * 2)
    variances[one] = 0
    return Gaussians((variances == 0).float()[None], variances.diag()[None])


def _step(
    own: Gaussians,
    other: Gaussians,
    rows: np.ndarray,
    columns: np.ndarray,
    opinions: Opinions,
    one: int,
) -> Gaussians:
    """The posterior of `own`, with each opinion's log likelihood taken as a parabola."""
    count, width = own.mean.shape
    ours, theirs = torch.from_numpy(rows), torch.from_numpy(columns)
    affinities = (own.mean.index_select(0, ours) * other.mean.index_select(0, theirs)).sum(1)
    slopes, curvatures = probit_slopes(affinities, 1.0, torch.from_numpy(opinions.signs))

    def summed(factors: Tensor, table: Tensor) -> Tensor:
        cells = factors.numpy() * opinions.weights, (rows, columns)
        matrix = sparse.coo_array(cells, shape=(count, len(table)))
        return torch.from_numpy(matrix @ table.numpy()).double()

    precision = summed(curvatures, other.second_moment.flatten(1)).unflatten(1, (width, width))
    pull = summed(slopes + curvatures * affinities, other.mean) - precision[:, :, one]
    prior = _prior(width - 2, one).repeat(count)
    # Σ₀ (I + P Σ₀)⁻¹ is (Σ₀⁻¹ + P)⁻¹, and also holds for the constant, which has no variance.
    spread = prior.covariance.double()
    covariance = spread @ torch.linalg.inv(torch.eye(width) + precision @ spread)
    return Gaussians(
        prior.mean + (covariance @ pull[..., None])[..., 0].float(), covariance.float()
    )
