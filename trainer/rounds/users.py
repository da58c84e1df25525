"""The yes-no user of the multi-round benchmark, who is truthful and needs no language."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from trainer.core.game import Audience, Reaction, leaving_turns
from trainer.core.rewards import examine_list
from trainer.core.tensors import DatasetTensors
from trainer.data.dataset import Pairs
from trainer.evaluation.ranking import top_items
from trainer.rounds.state import FOUND, NO, NONE, NOTHING, REJECTED, YES, exchange
from trainer.settings import UserSettings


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
