"""The dissertation's tracker (section 4.2.1): an LSTM for each facet, over bags of n-grams."""

import functools
import itertools
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import torch
from safetensors.torch import load_model, save_model
from torch import Tensor, nn
from torch.nn import functional

from trainer.data.ontology import Ontology
from trainer.fitting import Schedule, descend, fit_to_plateau, seeded
from trainer.language.schemas import PLAIN
from trainer.language.turns import Turn, as_list
from trainer.trackers.base import Belief, TrackerData, Utterance

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|\w+|%")
MAX_TOKENS = 200  # of one utterance
HIDDEN = 64
EMBEDDING = 96  # the facets' input matrices share this factor, which keeps a run small
VOCABULARY = 30_000
NGRAM_DROPOUT = 0.15  # unseen wordings lack n-grams too
REAL_SHARE = 0.1  # a few real dialogues are repeated up to this share of the simulated ones
BATCH = 64  # dialogues
UNMENTIONED, DONTKNOW, FIRST_VALUE = range(3)  # each facet's classes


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


@dataclass(frozen=True)
class Bags:
    """Each utterance's known words and word pairs (equation 4.1), end to end."""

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


class LstmTracker(nn.Module):
    TRAINING_MIX: ClassVar = PLAIN, 50

    def __init__(self, ontology: Ontology, vocabulary: Sequence[str]) -> None:
        super().__init__()
        self.ontology = ontology
        self.vocabulary = {ngram: index for index, ngram in enumerate(vocabulary)}
        self.embedding = nn.Parameter(0.1 * torch.randn(len(vocabulary), EMBEDDING))
        # All facets' LSTMs are stacked, so that one batched product steps them all.
        gates = torch.empty(ontology.n_facets, EMBEDDING + HIDDEN, 4 * HIDDEN)
        self.gates = nn.Parameter(gates.uniform_(-(HIDDEN**-0.5), HIDDEN**-0.5))
        self.gate_bias = nn.Parameter(torch.zeros(ontology.n_facets, 1, 4 * HIDDEN))
        self.gate_bias.data[..., HIDDEN : 2 * HIDDEN] = 2  # remember by default
        self.heads = nn.ModuleList(
            nn.Linear(HIDDEN, FIRST_VALUE + len(facet.values)) for facet in ontology.facets
        )

    def read(self, utterances: Sequence[Utterance]) -> Tensor:
        return self._embed(Bags.of(utterances, self.vocabulary, self.gates.device))

    def start(self, dialogues: int) -> Tensor:
        return self.gates.new_zeros(dialogues, self.ontology.n_facets, 2 * HIDDEN)

    def update(self, memory: Tensor, reading: Tensor, rows: Tensor) -> Tensor:
        hidden, cell = memory.transpose(0, 1).chunk(2, dim=2)
        return torch.cat(self._step(reading[rows], hidden, cell), dim=2).transpose(0, 1)

    def belief(self, memory: Tensor) -> Belief:
        classes = [logits.softmax(1) for logits in self._logits(memory[..., :HIDDEN].unbind(1))]
        values = torch.cat([chances[:, FIRST_VALUE:] for chances in classes], dim=1)
        others = torch.stack([chances[:, :FIRST_VALUE] for chances in classes], dim=1)
        stated = (1 - others.sum(2)).clamp(min=0)
        return Belief(values, stated, others[..., DONTKNOW], torch.zeros_like(values))

    def _embed(self, bags: Bags) -> Tensor:
        kept = functional.dropout(self.gates.new_ones(len(bags.ids)), NGRAM_DROPOUT, self.training)
        return functional.embedding_bag(
            bags.ids,
            self.embedding,
            bags.offsets,
            mode="sum",
            per_sample_weights=kept,
            include_last_offset=True,
        )

    def _step(self, said: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        """From said [dialogues, EMBEDDING] and two states [facets, dialogues, HIDDEN]."""
        inputs = torch.cat([said.expand(len(hidden), -1, -1), hidden], dim=2)
        gates, fresh = torch.baddbmm(self.gate_bias, inputs, self.gates).split(3 * HIDDEN, dim=2)
        write, keep, show = gates.sigmoid().chunk(3, dim=2)
        cell = keep * cell + write * fresh.tanh()
        return show * cell.tanh(), cell

    def _logits(self, hidden: Sequence[Tensor]) -> list[Tensor]:
        # The factor lets states within (-1, 1) single out one of hundreds of values early on.
        return [head(4 * state) for head, state in zip(self.heads, hidden, strict=True)]

    def _replay(self, examples: "_Examples", dialogues: Tensor) -> tuple[list[Tensor], Tensor]:
        """Each facet's logits at every turn of `dialogues`, and the labels [turns, facets]."""
        lengths, order = examples.lengths[dialogues].sort(descending=True, stable=True)
        first = examples.first_turn[dialogues[order]]
        steps = [first[lengths > turn] + turn for turn in range(int(lengths[0]))]
        rows = torch.cat(steps)
        hidden, cell = self.start(len(first)).transpose(0, 1).chunk(2, dim=2)
        states = []
        for said in self._embed(examples.bags[rows]).split([len(step) for step in steps]):
            hidden, cell = self._step(said, hidden[:, : len(said)], cell[:, : len(said)])
            states.append(hidden)
        return self._logits(torch.cat(states, dim=1).unbind()), examples.labels[rows]

    @classmethod
    def fit(cls, training: TrackerData) -> Self:
        with seeded(training.seed):
            tracker = cls(training.ontology, _vocabulary(training)).to(training.device)
            tracker._learn(training, rate=0.005, rounds=10 if training.quick else 60)
        return tracker

    def extended(self, training: TrackerData) -> Self:
        vocabulary = list(dict.fromkeys([*self.vocabulary, *_vocabulary(training)]))
        weights = self.state_dict()
        added = len(vocabulary) - len(self.vocabulary)
        weights["embedding"] = functional.pad(weights["embedding"], (0, 0, 0, added))
        with seeded(training.seed):
            tracker = type(self)(self.ontology, vocabulary).to(training.device)
            tracker.load_state_dict(weights)
            tracker._learn(training, rate=0.002, rounds=2 if training.quick else 6)
        return tracker

    def _learn(self, training: TrackerData, rate: float, rounds: int) -> None:
        repeats = 1 + int(REAL_SHARE * len(training.train) / max(1, len(training.real)))
        train = _Examples([*training.train, *[*training.real] * repeats], self)
        dev = _Examples([*training.dev, *training.real], self)
        optimizer = torch.optim.AdamW(self.parameters(), rate, weight_decay=0.01, fused=True)

        def loss() -> Tensor:
            chosen = torch.randint(len(train.lengths), (BATCH,)).to(training.device)
            logits, labels = self._replay(train, chosen)
            return torch.stack(list(map(functional.cross_entropy, logits, labels.T))).sum()

        def joint_accuracy() -> float:
            logits, labels = self._replay(
                dev, torch.arange(len(dev.lengths), device=training.device)
            )
            guesses = torch.stack([facet.argmax(1) for facet in logits], dim=1)
            return (guesses == labels).all(1).float().mean().item()

        schedule = Schedule(
            100, rounds, patience=3, min_gain=0.002, good_enough=training.enough_accuracy
        )
        train_round = descend(optimizer, loss, schedule.steps)
        fit_to_plateau(
            "Tracker", self, optimizer, train_round, joint_accuracy, schedule, training.progress
        )

    def save(self, folder: Path) -> None:
        (folder / "ngrams.json").write_text(json.dumps(list(self.vocabulary)), encoding="utf-8")
        save_model(self, str(folder / "weights.safetensors"))

    @classmethod
    def load(cls, folder: Path, ontology: Ontology, device: torch.device) -> Self:
        tracker = cls(ontology, json.loads((folder / "ngrams.json").read_bytes()))
        load_model(tracker, folder / "weights.safetensors")
        return tracker.to(device).eval()


def _vocabulary(training: TrackerData) -> list[str]:
    """The commonest n-grams of the simulated dialogues, and then of the real ones."""
    commonest = []
    for part in (training.train, training.real):
        said = (Utterance.of(turn) for dialogue in part for turn in dialogue)
        counts = Counter(itertools.chain.from_iterable(map(ngrams, said)))
        commonest += [ngram for ngram, _ in counts.most_common(VOCABULARY)]
    return list(dict.fromkeys(commonest))


class _Examples:
    """Dialogues as tensors: each turn's n-grams, and every facet's class after it."""

    def __init__(self, dialogues: Sequence[Sequence[Turn]], tracker: LstmTracker) -> None:
        ontology, device = tracker.ontology, tracker.gates.device
        classes = {
            (facet.name, value): FIRST_VALUE + place
            for facet in ontology.facets
            for place, value in enumerate(facet.values)
        }
        said = [Utterance.of(turn) for dialogue in dialogues for turn in dialogue]
        labels = np.zeros((len(said), ontology.n_facets), np.int64)
        lengths = np.array([len(dialogue) for dialogue in dialogues])
        for dialogue, end in zip(dialogues, lengths.cumsum().tolist(), strict=True):
            for row, turn in enumerate(dialogue, end - len(dialogue)):
                for facet in turn.dontknow:
                    if facet in ontology.facet_index:
                        labels[row:end, ontology.facet_index[facet]] = DONTKNOW
                for facet, values in turn.inform.items():
                    for value in as_list(values)[:1]:  # one class stands for a run of bins
                        if (facet, value) in classes:
                            labels[row:end, ontology.facet_index[facet]] = classes[facet, value]
        self.bags = Bags.of(said, tracker.vocabulary, device)
        self.labels = torch.as_tensor(labels, device=device)
        self.lengths = torch.as_tensor(lengths, device=device)
        self.first_turn = self.lengths.cumsum(0) - self.lengths
