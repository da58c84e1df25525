"""What the absolute model believes of a batch of new users, as their answers come in."""

import torch
from torch import Tensor

from trainer.bandits.absolute import AbsoluteModel, Gaussians, probit_slopes


class Tastes:
    """A question is about one item [users, 1], or asks if the first of two [users, 2] is better."""

    def __init__(self, model: AbsoluteModel, users: int) -> None:
        self.items, self.users = model.items, model.newcomer.repeat(users)
        # An answer also corrects the item itself, for this user alone.
        self.corrections = self.items.mean.new_zeros(users, len(self.items.mean))
        self.asked = torch.zeros_like(self.corrections, dtype=torch.bool)

    @property
    def means(self) -> Tensor:
        """[users, items]: the expected affinities, by which items are recommended."""
        return self.corrections.addmm(self.users.mean, self.items.mean.T)

    @property
    def variances(self) -> Tensor:
        """[users, items]: of the affinities, without the noise of an answer."""
        vectors = self.items.mean
        squares = (vectors[:, :, None] * vectors[:, None]).flatten(1)
        return self.item_variances.addmm(self.users.covariance.flatten(1), squares.T).clamp(min=0)

    @property
    def item_variances(self) -> Tensor:
        """[users, items]: the part of those that comes from doubt about the item."""
        return self.users.second_moment.flatten(1) @ self.items.covariance.flatten(1).T

    def answer_moments(self, questions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For questions [users, count, 1 or 2], of the noisy number whose sign is the answer: its
        mean, its variance, and its covariance with the user [users, count, dimensions]."""
        sides = _sides(questions)
        vectors = (self.items.mean[questions] * sides[:, None]).sum(2)
        covariances = vectors @ self.users.covariance
        noise = (1 + _at(self.item_variances, questions)).sum(2)
        means = (_at(self.means, questions) * sides).sum(2)
        return means, noise + (covariances * vectors).sum(2), covariances

    def own_covariances(self, questions: Tensor, items: Tensor) -> Tensor:
        """[users, count, items]: its further covariance with any of `items` that it names."""
        named = questions[..., None] == items[:, None, None]
        own = _at(self.item_variances, questions) * _sides(questions)
        return (own[..., None] * named).sum(2)

    def hear(self, questions: Tensor, yes: Tensor) -> None:
        """The Gaussian with the exact posterior's moments, as in expectation propagation."""
        means, variances, covariances = self.answer_moments(questions[:, None])
        slopes, curvatures = probit_slopes(means, variances, 2.0 * yes[:, None] - 1)
        own = self.item_variances.gather(1, questions) * _sides(questions)
        self.corrections.scatter_add_(1, questions, own * slopes)
        self.users = Gaussians(
            self.users.mean + slopes * covariances[:, 0],
            self.users.covariance - curvatures[..., None] * covariances.mT @ covariances,
        )
        self.asked.scatter_(1, questions, True)

    def best_unasked(self, worth: Tensor) -> Tensor:
        """[users, 1]. No item is asked about twice."""
        return torch.where(self.asked, -torch.inf, worth).argmax(1, keepdim=True)


def _sides(questions: Tensor) -> Tensor:
    return torch.tensor([1.0, -1.0])[: questions.shape[-1]]


def _at(table: Tensor, items: Tensor) -> Tensor:
    return table.gather(1, items.flatten(1)).view(items.shape)
