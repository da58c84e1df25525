"""Bayesian preference elicitation: ask what has the highest expected value of information.

A question is worth the expected utility of what would be recommended after its answer. The belief
is Gaussian, so that needs no sampling.
"""

import torch
from torch import Generator, Tensor

from trainer.bandits.absolute import probit_slopes
from trainer.bandits.strategies import optimistic
from trainer.bandits.tastes import Tastes

ASKABLE, PAIRABLE = 32, 16  # items that the search for a question keeps to
LISTED, LISTABLE = 10, 100  # a list is made from the items with the highest upper bounds


def item_query(tastes: Tastes, rng: Generator) -> Tensor:
    """Do you like this item?"""
    return _most_valuable(tastes, _favourites(tastes, ASKABLE, rng)[..., None])


def pair_query(tastes: Tastes, rng: Generator) -> Tensor:
    """Which of these two do you prefer?"""
    items = _favourites(tastes, PAIRABLE, rng)
    return _most_valuable(tastes, items[:, torch.combinations(torch.arange(items.shape[1]))])


def value_after(tastes: Tastes, questions: Tensor) -> Tensor:
    """[users, questions]: the mean utility of the best list, expected over the two answers."""
    items = optimistic(tastes).topk(min(LISTABLE, tastes.asked.shape[1])).indices
    means, variances, covariances = tastes.answer_moments(questions)
    now = tastes.means.gather(1, items)[:, None]
    swings = covariances @ tastes.items.mean[items].mT  # [users, questions, items]
    swings += tastes.own_covariances(questions, items)
    value = torch.zeros_like(means)
    for sign in torch.tensor([1.0, -1.0]):
        slopes, _ = probit_slopes(means, variances, sign)
        best = now.addcmul(slopes[..., None], swings).topk(min(LISTED, items.shape[1])).values
        value += torch.special.ndtr(sign * means / variances.sqrt()) * best.mean(2)
    return value


def _favourites(tastes: Tastes, most: int, rng: Generator) -> Tensor:
    """[users, most]: for one sampled taste after another, its best item that is not yet taken."""
    variances, axes = torch.linalg.eigh(tastes.users.covariance)
    draws = torch.randn(len(axes), most, axes.shape[1], generator=rng)
    offsets = (draws * variances.clamp(min=0).sqrt()[:, None]) @ axes.mT
    means, taken = tastes.means.masked_fill(tastes.asked, -torch.inf), []
    for offset in offsets.unbind(1)[: int((~tastes.asked).sum(1).min())]:
        taken.append(means.addmm(offset, tastes.items.mean.T).argmax(1, keepdim=True))
        means.scatter_(1, taken[-1], -torch.inf)
    return torch.cat(taken, dim=1)


def _most_valuable(tastes: Tastes, questions: Tensor) -> Tensor:
    best = value_after(tastes, questions).argmax(1)
    return questions[torch.arange(len(best)), best]
