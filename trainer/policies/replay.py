"""A store of recent experience, for policies that learn values."""

import torch
from torch import Tensor


class Replay:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._columns: list[Tensor] = []
        self._new: list[tuple[Tensor, ...]] = []

    def __bool__(self) -> bool:
        return bool(self._columns or self._new)

    def add(self, *columns: Tensor) -> None:
        """Each has a row for each experience."""
        self._new.append(columns)

    def draw(self, count: int) -> list[Tensor]:
        if self._new:
            batches = [self._columns, *self._new] if self._columns else self._new
            self._columns = [torch.cat(p)[-self.capacity :] for p in zip(*batches, strict=True)]
            self._new = []
        rows = torch.randint(len(self._columns[0]), (count,), device=self._columns[0].device)
        return [column[rows] for column in self._columns]
