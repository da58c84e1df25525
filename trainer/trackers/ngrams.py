"""Utterances as bags of words and word pairs (equation 4.1)."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from trainer.language.turns import as_list
from trainer.trackers.base import Utterance

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|\w+|%")
MAX_TOKENS = 200  # of one utterance


@functools.lru_cache(maxsize=200_000)
def _text_ngrams(text: str) -> tuple[str, ...]:
    words = _TOKEN.findall(text.casefold().replace("'", "").replace("’", ""))[:MAX_TOKENS]
    return (*words, *map(" ".join, itertools.pairwise(words)))


def ngrams(utterance: Utterance) -> tuple[str, ...]:
    """With what the agent asked or offered, without which "sure" or "70-80" says too little."""
    offers = (
        f"{facet}={v}" for facet, values in utterance.offered.items() for v in as_list(values)
    )
    context = (f"?{about}" for about in (*utterance.requested, *offers))
    return (*_text_ngrams(utterance.text), *context)


def commonest_ngrams(utterances: Iterable[Utterance], limit: int) -> list[str]:
    counts = Counter(itertools.chain.from_iterable(map(ngrams, utterances)))
    return [ngram for ngram, _ in counts.most_common(limit)]


@dataclass(frozen=True)
class Bags:
    """Each utterance's known n-grams, end to end."""

    ids: Tensor
    offsets: Tensor  # [utterances + 1]

    @classmethod
    def of(
        cls, utterances: Sequence[Utterance], vocabulary: dict[str, int], device: torch.device
    ) -> "Bags":
        bags = [[vocabulary[g] for g in ngrams(said) if g in vocabulary] for said in utterances]
        ids = np.fromiter(itertools.chain.from_iterable(bags), np.int64)
        offsets = np.cumsum([0, *map(len, bags)])
        return cls(torch.as_tensor(ids, device=device), torch.as_tensor(offsets, device=device))

    def __getitem__(self, rows: Tensor) -> "Bags":
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        offsets = torch.cat([lengths.new_zeros(1), lengths.cumsum(0)])
        shifts = (starts - offsets[:-1]).repeat_interleave(lengths)
        return Bags(self.ids[shifts + torch.arange(len(shifts), device=rows.device)], offsets)
