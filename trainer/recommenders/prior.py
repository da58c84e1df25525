"""How likely each item is to be a user's next liking, before anything is said."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from trainer.core.tensors import DatasetTensors
from trainer.data.dataset import Pairs, Split

RANK = 256  # of the model of what is rated together
OPINION_RANK = 24  # of the model of what is rated highly together
RIDGE = 0.1  # the component at this share of the ranks is halved
POPULARITY_POWER = 0.25  # popular items are scaled down before factorizing
HISTORY_KNOTS = (0.0, 1.0, 2.5, 4.0, 5.5)  # log(1 + items rated): each has its own blend
FEATURES = ("together", "floor", "together_linear", "opinion", "popularity", "liking", "seen")
FIRST_BLEND = (1.0, -2.0, 0.0, 0.0, 0.0, 1.0, -2.0)


class PersonalPrior(nn.Module):
    """Blends low-rank linear autoencoders, opinions, popularity, content and a seen flag.

    It reads a history, not a user id, so it serves new and anonymous users as well. Nothing is
    quadratic in the number of items.
    """

    encoder: Tensor
    decoder: Tensor
    liked_encoder: Tensor  # the same model of likings alone, where ratings tell those apart
    liked_decoder: Tensor
    least_liked: Tensor  # the lowest rating that is a liking
    opinions: Tensor
    item_features: Tensor

    def __init__(self, data: DatasetTensors) -> None:
        super().__init__()
        self.data = data
        self._mean_rating = float(data.history.data.mean())
        self._usage = data.tensor(data.popularity + 0.5).float()
        self._value_shares = data.answer_chances(self._usage[None] / self._usage.sum())[0]
        self._has_ratings = data.dataset.pairs[Split.TRAIN].has_ratings
        ranks = {"encoder": RANK, "decoder": RANK, "opinions": OPINION_RANK}
        ranks |= dict.fromkeys(["liked_encoder", "liked_decoder"], RANK * self._has_ratings)
        for name, rank in ranks.items():
            width = min(rank, data.n_users, data.n_items)
            self.register_buffer(name, torch.zeros(data.n_items, width))
        self.register_buffer("least_liked", torch.zeros(()))
        self.register_buffer("item_features", torch.zeros(data.n_items, 2))
        # In addition to FIRST_BLEND, to which weight decay pulls when dev is small.
        self.blend = nn.Parameter(torch.zeros(len(HISTORY_KNOTS), len(FEATURES) + data.n_facets))
        self.liked_blend = nn.Parameter(torch.zeros(len(HISTORY_KNOTS), 3))

    @torch.no_grad()
    def factorize(self, liked: Pairs) -> None:
        """Fit what has a closed form. The blend is left to gradient descent on dev."""
        history = self.data.history
        self.encoder, self.decoder = self._autoencoder(history)
        if self._has_ratings:
            self.least_liked.fill_(float(np.nan_to_num(liked.ratings, nan=np.inf).min()))
            self.liked_encoder, self.liked_decoder = self._autoencoder(self._likings(history))
        self.opinions = _svd(self._centred(history), self.opinions.shape[1], self.data.device)[1]
        likes = self.data.tensor(np.bincount(liked.items, minlength=self.data.n_items)).float()
        liking = (likes + 4 * likes.sum() / self._usage.sum()) / (self._usage + 4)
        features = torch.stack([self._usage.log(), liking.log()], dim=1)
        self.item_features = features - features.mean(0)

    def _autoencoder(self, histories: sparse.csr_array) -> tuple[Tensor, Tensor]:
        rated, scale = histories.astype(bool).astype(np.float32), self._usage**POPULARITY_POWER
        scaled = rated / np.sqrt(np.sqrt(rated.sum(axis=1) + 1))[:, None] / scale.cpu().numpy()
        strengths, directions = _svd(scaled, self.encoder.shape[1], self.data.device)
        ridge = strengths[int(RIDGE * len(strengths))] ** 2 + 1e-6
        shrinking = strengths**2 / (strengths**2 + ridge)
        return directions / scale[:, None], directions * scale[:, None] * shrinking

    def _likings(self, histories: sparse.csr_array) -> sparse.csr_array:
        likings = histories.copy()
        likings.data[likings.data < self.least_liked.item()] = 0
        likings.eliminate_zeros()
        return likings

    def _bags(self, histories: sparse.csr_array) -> tuple[Tensor, Tensor, Tensor]:
        """All their items end to end, where each history starts, and its size."""
        parts = histories.indices, histories.indptr[:-1], np.diff(histories.indptr)
        items, starts, sizes = (self.data.tensor(part).long() for part in parts)
        return items, starts, sizes

    def _recall(
        self, histories: sparse.csr_array, encoder: Tensor, decoder: Tensor, weights: Tensor
    ) -> Tensor:
        """An autoencoder's part of the log chances, by `weights` [users, 3]."""
        items, starts, sizes = self._bags(histories)
        together, floor, linear = weights.T[..., None]
        expected = (
            functional.embedding_bag(items, encoder, starts, mode="sum") @ decoder.T
        ).relu_()
        # The floor follows popularity, and is all that there is for someone without a history.
        shares = self._usage / self._usage.sum()
        floored = torch.addcmul(expected, floor.exp() * (sizes[:, None] + 1), shares)
        return torch.addcmul(together * floored.log(), linear, expected)

    def _centred(self, histories: sparse.csr_array) -> sparse.csr_array:
        entries = histories.data - self._mean_rating, histories.indices, histories.indptr
        return sparse.csr_array(entries, shape=histories.shape)

    def forward(self, histories: sparse.csr_array) -> Tensor:
        """Ratings [users, items] -> log chances [users, items], up to a constant for each user."""
        tensor = self.data.tensor
        items, starts, sizes = self._bags(histories)
        basis = self._basis(sizes)
        weights, content_weights = (basis @ self.blend).split(
            [len(FEATURES), self.data.n_facets], 1
        )
        weights = weights + weights.new_tensor(FIRST_BLEND)
        opinion, popularity, liking, seen = weights[:, 3:].T[..., None]

        logits = self._recall(histories, self.encoder, self.decoder, weights[:, :3])
        if self._has_ratings:
            own = basis @ self.liked_blend + weights.new_tensor([0, FIRST_BLEND[1], 0])
            likings = self._likings(histories)
            logits = logits + self._recall(likings, self.liked_encoder, self.liked_decoder, own)

        centred = tensor(self._centred(histories).data).float()
        views = functional.embedding_bag(
            items, self.opinions, starts, mode="sum", per_sample_weights=centred
        )
        user_side = torch.cat([opinion * views, popularity, liking], dim=1)
        logits = logits.addmm(user_side, torch.cat([self.opinions, self.item_features], dim=1).T)

        lifts = self._value_lifts(histories, sizes) * content_weights[:, self.data.facet_of_value]
        logits = logits + self.data.sum_over_own_values(lifts)
        owners = torch.repeat_interleave(sizes)
        return logits.index_put_((owners, items), 4 * seen[owners, 0], accumulate=True)

    def _basis(self, sizes: Tensor) -> Tensor:
        """[users, knots]: interpolates a blend for histories of these sizes."""
        lengths = sizes.float().log1p().cpu().numpy()
        basis = [np.interp(lengths, HISTORY_KNOTS, knot) for knot in np.eye(len(HISTORY_KNOTS))]
        return self.data.tensor(np.transpose(basis)).float()

    def _value_lifts(self, histories: sparse.csr_array, sizes: Tensor) -> Tensor:
        """[users, values]: the log of how much more often than others a user picks each value."""
        counts = self.data.tensor((histories.astype(bool) @ self.data.answers).toarray()).float()
        expected = sizes[:, None] * self._value_shares
        return ((counts + 1) / (expected + 1)).log()[:, : self.data.n_values]


def _svd(matrix: Any, rank: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """The largest singular values, and their right vectors [columns, rank]."""
    rows = sparse.csr_array(matrix, dtype=np.float32)
    basis = torch.randn(rows.shape[1], min(rank + 16, *rows.shape))
    for _ in range(5):  # subspace iteration; SciPy's exact solvers take minutes at this rank
        basis = torch.linalg.qr(torch.from_numpy(rows.T @ (rows @ basis.numpy())))[0]
    _, strengths, turn = torch.linalg.svd(torch.from_numpy(rows @ basis.numpy()), False)
    return strengths[:rank].to(device), (basis @ turn[:rank].T).to(device)
