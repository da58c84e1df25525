"""The yes-no user of the multi-round benchmark, who is truthful and needs no language."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from trainer.core.rewards import examine_list
from trainer.core.tensors import DatasetTensors
from trainer.data.dataset import Pairs, Split
from trainer.data.ontology import Indices
from trainer.evaluation.ranking import top_items
from trainer.recommenders.base import Audience
from trainer.rounds.state import FOUND, NO, NONE, NOTHING, REJECTED, YES, exchange
from trainer.settings import UserSettings
from trainer.simulation.population import Population, with_strangers
from trainer.simulation.users import Reaction, leaving_turns

# A ranker may remember dev pairs, so dev dialogues are held a part at a time, and it forgets that
# part meanwhile.
FOLDS = 10
OPENINGS = 4  # practice dialogues for each pair, where reading a history is the dearest step


def fold_of(dev_rows: Indices) -> Indices:
    return dev_rows % FOLDS


def list_of(scores: Tensor, length: int) -> Tensor:
    """[dialogues, length]: the best candidates, and then `NONE`."""
    items = top_items(scores, length)
    items = items.where(scores.gather(1, items) > -torch.inf, NONE)
    return functional.pad(items, (0, length - items.shape[1]), value=NONE)


class YesNoUsers:
    def __init__(
        self,
        pairs: Pairs,
        data: DatasetTensors,
        settings: UserSettings,
        rng: np.random.Generator,
        fold: int | None = None,
    ) -> None:
        self.audience, self.settings, self._data = Audience(pairs.users, fold=fold), settings, data
        self._targets = data.tensor(pairs.items)
        self._page_draws = data.tensor(rng.random(len(pairs)))
        self._leaves_at = data.tensor(leaving_turns(settings, len(pairs), rng))
        values = data.tensor(data.catalog.pick_any_value(pairs.items, rng.random(len(pairs))))
        values = values if settings.opens else torch.full_like(values, NONE)
        self._no_list = values.new_full((len(pairs), settings.list_length), NONE)
        self.opening = exchange(torch.where(values == NONE, NOTHING, YES), values, self._no_list)

    def react(
        self, live: Tensor, turn: int, action: Tensor, scores_of: Callable[[Tensor], Tensor]
    ) -> Reaction:
        """Users `live` meet `action`: a value to confirm or, after the last value, a list."""
        user, targets = self.settings, self._targets[live]
        asked = action < self._data.n_values
        is_last = turn + 1 == user.max_turns  # the benchmark never examines its last action
        items = self._no_list[live]
        if not is_last and len(rows := (~asked).nonzero()[:, 0]):
            items[rows] = list_of(scores_of(rows), user.list_length)
        is_target = items == targets[:, None]
        rank = (is_target.byte().argmax(1) + 1.0).where(is_target.any(1), user.list_length + 1)
        success, last_reward = examine_list(rank, self._page_draws[live], user)

        yes = asked & self._data.has(targets, action * asked)
        outcomes = torch.where(asked, torch.where(yes, YES, NO), REJECTED).where(~success, FOUND)
        items = items.where(is_target == success[:, None], NONE)  # the one taken, or those not
        goes_on = ~success & (turn < self._leaves_at[live])
        reward = torch.where(yes, user.yes_reward, user.turn_reward).where(goes_on, last_reward)
        said = exchange(outcomes, action.where(asked, NONE), items)
        return Reaction(reward, goes_on, said, success, rank)


class YesNoPopulation(Population):
    def meet(self, split: Split, dialogues: int, seed: int) -> Iterator[YesNoUsers]:
        rng, pairs = np.random.default_rng(seed), self.data.dataset.pairs[split]
        rows = self.drawn_rows(split, dialogues, rng)
        rows = rows[pairs.users[rows].argsort(kind="stable")]  # a ranker's work on a user is shared
        for fold in range(FOLDS) if split is Split.DEV else [None]:
            part = pairs[rows if fold is None else rows[fold_of(rows) == fold]]
            for start in range(0, len(part), self.batch):
                yield YesNoUsers(part[start : start + self.batch], self.data, self.user, rng, fold)

    def partners(
        self, reads_history: bool, hides_seen: bool, batch: int, rng: np.random.Generator
    ) -> Iterator[YesNoUsers]:
        for pairs, fold in self.dev_batches(batch // OPENINGS if reads_history else batch, rng):
            if reads_history:
                pairs = with_strangers(pairs, rng)[np.arange(len(pairs)).repeat(OPENINGS)]
            yield YesNoUsers(pairs, self.data, self.user, rng, fold)

    def dev_batches(self, batch: int, rng: np.random.Generator) -> Iterator[tuple[Pairs, int]]:
        """Endless draws of dev targets, each from one fold."""
        rows, pairs = self.target_rows(Split.DEV), self.data.dataset.pairs[Split.DEV]
        folds = fold_of(rows)
        while True:
            fold = int(rng.choice(folds))
            yield pairs[rng.choice(rows[folds == fold], batch)], fold
