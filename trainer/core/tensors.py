"""A dataset as tensors on one device. Everything here is linear in the number of items."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional

from trainer.data.dataset import Dataset, Pairs, Split
from trainer.data.ontology import Indices
from trainer.errors import InputError

ANONYMOUS = -1  # in place of a user index


def choose_device(name: str | None = None) -> torch.device:
    """The named device; by default a GPU if there is one."""
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"device {name}: {str(error).splitlines()[0]}") from error
    return device


class SparseMap:
    """A sparse matrix [outputs, inputs] that maps dense rows [batch, inputs] to outputs."""

    def __init__(self, matrix: Any, device: torch.device) -> None:
        self._matrix = matrix = sparse.csr_array(matrix)
        self._inputs = torch.tensor(matrix.indices, dtype=torch.int64, device=device)
        self._starts = torch.tensor(matrix.indptr[:-1], dtype=torch.int64, device=device)
        self._weights = torch.tensor(matrix.data, dtype=torch.float32, device=device)

    def __call__(self, rows: Tensor) -> Tensor:
        columns = self.of_columns(rows.T.contiguous())
        # Unlike `contiguous`, this also resets the strides of a single row, as cuBLAS needs.
        return columns.T.clone(memory_format=torch.contiguous_format)

    def of_columns(self, columns: Tensor) -> Tensor:
        """[inputs, batch] -> [outputs, batch], which saves two transpositions."""
        if columns.requires_grad and torch.is_grad_enabled():
            return _SparseProduct.apply(columns, self)
        if not columns.shape[1]:
            return columns.new_zeros(len(self._starts), 0)
        if columns.shape[1] == 1 and columns.is_cpu:  # as in a chat, where SciPy is far faster
            return torch.from_numpy(self._in_float32 @ columns.detach().numpy())
        return functional.embedding_bag(
            self._inputs, columns, self._starts, mode="sum", per_sample_weights=self._weights
        )

    @cached_property
    def _in_float32(self) -> sparse.csr_array:
        return self._matrix.astype(np.float32, copy=False)

    @cached_property
    def transposed(self) -> "SparseMap":
        return SparseMap(self._matrix.T, self._weights.device)


class _SparseProduct(torch.autograd.Function):
    """`embedding_bag`'s own gradient sorts all entries each time, which is several times slower."""

    @staticmethod
    def forward(context: Any, columns: Tensor, matrix: SparseMap) -> Tensor:
        context.matrix = matrix
        return matrix.of_columns(columns.detach())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.matrix.transposed.of_columns(gradients[0].contiguous()), None


class DatasetTensors:
    def __init__(self, dataset: Dataset, device: torch.device) -> None:
        self.dataset, self.device = dataset, device
        self.catalog, self.ontology = dataset.catalog, dataset.catalog.ontology
        self.n_users, self.n_items = dataset.n_users, self.catalog.n_items
        self.n_facets, self.n_values = self.ontology.n_facets, self.ontology.n_values

    def tensor(self, array: Any) -> Tensor:
        return torch.tensor(array, device=self.device)

    def user_row(self, user: str | None) -> int:
        if user is not None and user not in self.dataset.user_index:
            raise InputError(f"the run's dataset has no user {user!r}")
        return ANONYMOUS if user is None else self.dataset.user_index[user]

    @cached_property
    def facet_of_value(self) -> Tensor:
        return self.tensor(self.ontology.facet_of_value)

    @cached_property
    def facet_of_answer(self) -> Tensor:
        """An answer is a value or, after all values, a facet's "don't know"."""
        return torch.cat([self.facet_of_value, self.tensor(np.arange(self.n_facets))])

    def sum_by_facet(self, numbers: Tensor) -> Tensor:
        """[batch, values or answers] -> [batch, facets]."""
        return numbers @ self._membership[: numbers.shape[1]]

    @cached_property
    def _membership(self) -> Tensor:
        return functional.one_hot(self.facet_of_answer, self.n_facets).float()

    @cached_property
    def sum_over_own_values(self) -> SparseMap:
        """[batch, values] -> [batch, items]."""
        return SparseMap(self.catalog.has, self.device)

    @property
    def sum_over_items(self) -> SparseMap:
        """[batch, items] -> [batch, values]."""
        return self.sum_over_own_values.transposed

    def items_with(self, values: Tensor) -> Tensor:
        """[values given, items]: True where an item has the value."""
        return self.tensor(self._items_by_value[values.cpu().numpy()].toarray())

    @cached_property
    def _items_by_value(self) -> sparse.csr_array:
        return self.catalog.has.T.tocsr().astype(bool)

    def has(self, items: Tensor, values: Tensor) -> Tensor:
        """Whether each item has each value, with the two broadcast against each other."""
        items, values = torch.broadcast_tensors(items, values)
        found = self._items_by_value[values.cpu().numpy().flatten(), items.cpu().numpy().flatten()]
        return self.tensor(found).view(items.shape)

    @cached_property
    def answers(self) -> sparse.csr_array:
        """[items, answers]: the chance of each answer about an item, given its facet."""
        items, values = self.catalog.has.nonzero()
        counts = self.catalog.value_counts
        shares = 1 / counts[items, self.ontology.facet_of_value[values]]
        stated = sparse.csr_array((shares, (items, values)), shape=self.catalog.has.shape)
        return sparse.csr_array(sparse.hstack([stated, sparse.csr_array(counts == 0)]))

    @cached_property
    def answer_chances(self) -> SparseMap:
        """Chances of being the target [batch, items] -> chances of answers [batch, answers]."""
        return SparseMap(self.answers.T, self.device)

    def entropy_by_facet(self, chances: Tensor) -> Tensor:
        """Chances [batch, answers] -> bits [batch, facets]."""
        return -self.sum_by_facet(chances * chances.clamp(min=1e-12).log2())

    def interactions(self, pairs: Pairs, weights: Any = None) -> sparse.csr_array:
        """[users + 1, items]. The last row, which `ANONYMOUS` indexes, is empty."""
        weights = np.ones(len(pairs), np.float32) if weights is None else weights
        shape = self.n_users + 1, self.n_items
        return sparse.csr_array((weights, (pairs.users, pairs.items)), shape=shape)

    def seen_by(self, users: Indices) -> Tensor:
        """[users, items]: True where a user rated an item in train."""
        return self.tensor(self.history[users].astype(bool).toarray())

    @cached_property
    def popularity(self) -> Indices:
        """[items]: how many users rated each in train."""
        return np.bincount(self.history.indices, minlength=self.n_items)

    @cached_property
    def history(self) -> sparse.csr_array:
        """Each user's train ratings, as 1 to 5 or whatever the scale; 1 where there is none."""
        train = self.dataset.pairs[Split.TRAIN]
        return self.interactions(train, np.nan_to_num(train.ratings, nan=1))
