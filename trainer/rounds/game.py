"""The yes/no game of the multi-round benchmark."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from trainer.core.game import Game, with_strangers
from trainer.data.dataset import Pairs, Split
from trainer.data.ontology import Indices
from trainer.evaluation.dialogues import summarize_rounds
from trainer.rounds.users import YesNoUsers
from trainer.settings import ROUNDS

# A ranker may remember dev pairs, so dev dialogues are held a part at a time, and it forgets that
# part meanwhile.
FOLDS = 10
OPENINGS = 4  # practice dialogues for each pair, where reading a history is the dearest step


def fold_of(dev_rows: Indices) -> Indices:
    return dev_rows % FOLDS


class RoundsGame(Game):
    rules, users_class = ROUNDS, YesNoUsers
    dev_dialogues = 2000

    def users(self, pairs: Pairs, rng: np.random.Generator, fold: int | None = None) -> YesNoUsers:
        return self.users_class(pairs, self.data, self.user, rng, fold)

    def meet(self, split: Split, dialogues: int, seed: int) -> Iterator[YesNoUsers]:
        rng, pairs = np.random.default_rng(seed), self.data.dataset.pairs[split]
        rows = self.drawn_rows(split, dialogues, rng)
        rows = rows[pairs.users[rows].argsort(kind="stable")]  # a ranker's work on a user is shared
        for fold in range(FOLDS) if split is Split.DEV else [None]:
            part = pairs[rows if fold is None else rows[fold_of(rows) == fold]]
            for start in range(0, len(part), self.batch):
                yield self.users(part[start : start + self.batch], rng, fold)

    def partners(
        self, reads_history: bool, hides_seen: bool, batch: int, rng: np.random.Generator
    ) -> Iterator[YesNoUsers]:
        for pairs, fold in self.dev_batches(batch // OPENINGS if reads_history else batch, rng):
            if reads_history:
                pairs = with_strangers(pairs, rng)[np.arange(len(pairs)).repeat(OPENINGS)]
            yield self.users(pairs, rng, fold)

    def dev_batches(self, batch: int, rng: np.random.Generator) -> Iterator[tuple[Pairs, int]]:
        """Endless draws of dev targets, each from one fold."""
        rows, pairs = self.target_rows(Split.DEV), self.data.dataset.pairs[Split.DEV]
        folds = fold_of(rows)
        while True:
            fold = int(rng.choice(folds))
            yield pairs[rng.choice(rows[folds == fold], batch)], fold

    def usual_dialogues(self, split: Split) -> int:
        return len(self.target_rows(split))

    def summarize(self, outcomes: pd.DataFrame) -> dict[str, Any]:
        return summarize_rounds(outcomes, self.user.max_turns)

    def dev_score(self, outcomes: pd.DataFrame) -> float:
        """The turns that are left at the end."""
        return float((self.user.max_turns - outcomes["turns"]).mean())
