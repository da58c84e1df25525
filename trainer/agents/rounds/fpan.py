"""FPAN (Xu et al. 2021): a graph network's embeddings, gated by what the user turned down."""

from typing import Any, Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from trainer.agents.rounds.ear import Ear
from trainer.core.tensors import DatasetTensors, SparseMap
from trainer.recommenders.base import FACTORS
from trainer.rounds.rankers.embedding import EmbeddingRanker, Tables
from trainer.rounds.state import NO, NONE, YES, Transcript

LAYERS, DROPOUT = 2, 0.1


class Gate(nn.Linear):
    def __init__(self) -> None:
        super().__init__(3 * FACTORS, FACTORS)

    def between(self, first: Tensor, second: Tensor) -> Tensor:
        return self(torch.cat([first, second, first * second], dim=1)).sigmoid()


class FpanRanker(EmbeddingRanker):
    stage = "FPAN"
    batch, rate, decays = 1024, 0.01, (0.01,)
    item_negatives = candidate_negatives = 16
    value_negatives = 8

    def __init__(self, data: DatasetTensors) -> None:
        super().__init__(data)
        self.layers = nn.ModuleList(nn.Linear(2 * FACTORS, FACTORS) for _ in range(LAYERS))
        self.user_gate, self.item_gate = Gate(), Gate()
        rated, has = data.history[:-1].astype(bool), data.catalog.has
        edges: list[list[Any]] = [[None, rated, None], [rated.T, None, has], [None, has.T, None]]
        graph = sparse.block_array(edges, dtype=np.float32)
        degrees = np.maximum(graph.sum(axis=1), 1)
        self._neighbours_mean = SparseMap(graph / degrees[:, None], data.device)
        self._settled: Tables | None = None  # while the weights do not change

    def train(self, mode: bool = True) -> Self:
        self._settled = None
        return super().train(mode)

    def tables(self) -> Tables:
        """Two GraphSAGE layers over users, items and values; a node is its layers' mean."""
        if self._settled is not None:
            return self._settled
        nodes = total = torch.cat([self.users, self.items, self.values])
        for layer in self.layers:
            both = torch.cat([nodes, self._neighbours_mean.of_columns(nodes)], dim=1)
            nodes = functional.dropout(functional.leaky_relu(layer(both)), DROPOUT, self.training)
            total = total + nodes
        sizes = [len(self.users), len(self.items), len(self.values)]
        tables = Tables(*(total / (LAYERS + 1)).split(sizes))
        self._settled = None if self.training else tables
        return tables

    def query(self, user: Tensor, heard: Transcript, tables: Tables) -> Tensor:
        accepted, refused = (
            heard.sum_of(outcome, tables.values) / heard.count(outcome).clamp(min=1)
            for outcome in (YES, NO)
        )
        listed = heard.items.flatten(1)
        rows, places = (listed != NONE).nonzero().T
        items = tables.items.index_select(0, listed[rows, places])
        gated = items * self.item_gate.between(accepted.index_select(0, rows), items)
        rejected = torch.zeros_like(user).index_add(0, rows, gated)
        rejected = rejected / (listed != NONE).sum(1, keepdim=True).clamp(min=1)
        return user * self.user_gate.between(user, refused) + accepted - refused - rejected


class Fpan(Ear):
    recommender_class = FpanRanker
