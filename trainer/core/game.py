"""What every game has: its users for a split, its measures, and its score on dev."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import pandas as pd
from torch import Tensor

from trainer.core.code import load_class
from trainer.core.tensors import ANONYMOUS, DatasetTensors
from trainer.data.dataset import Pairs, Split
from trainer.data.ontology import Indices
from trainer.errors import InputError
from trainer.settings import OWN_CODE, USERS, GameRules, UserSettings

Reading = Any  # an agent's own form of some utterances, a row for each

SCORES_AT_ONCE = 2**21  # dialogues times items; larger batches fall out of a processor's cache
ANONYMOUS_SHARE = 0.15  # of the dialogues in which a history-reading agent practises


@dataclass(frozen=True)
class Audience:
    """Whom a batch of dialogues is with."""

    users: Indices  # [dialogues]: user indices, or ANONYMOUS
    liked: Sequence[Sequence[int]] = ()  # for each dialogue, items that its user named
    fold: int | None = None  # the part of dev that the targets come from: not to be remembered


@dataclass(frozen=True)
class Reaction:
    """What the users of the dialogues under way do after the agent's turn."""

    reward: Tensor
    goes_on: Tensor
    said: Tensor  # what the agent hears next, where a dialogue goes on
    success: Tensor
    rank: Tensor  # of the target in a list: inf if it is missing, NaN if there was no list


class Users(Protocol):
    audience: Audience
    settings: UserSettings
    opening: Tensor  # what each says first

    def react(
        self, live: Tensor, turn: int, action: Tensor, scores_of: Callable[[Tensor], Tensor]
    ) -> Reaction: ...


def leaving_turns(settings: UserSettings, count: int, rng: np.random.Generator) -> Indices:
    """For each user, the first turn (from 0) after which they would not go on."""
    turns = np.arange(settings.max_turns)
    stays = rng.random((count, len(turns))) < settings.patience**turns
    stays[:, -1] = False
    return stays.argmin(axis=1)


class Game(ABC):
    """A dataset's pairs as the targets of one kind of simulated user."""

    rules: ClassVar[GameRules]
    reading: Reading = None  # of all that these users can say, by the agent's tracker
    dev_dialogues = 6000  # for one look at dev

    def __init__(self, data: DatasetTensors, user: UserSettings) -> None:
        self.data, self.user = data, user
        self.batch = max(64, SCORES_AT_ONCE // data.n_items)

    @abstractmethod
    def meet(self, split: Split, dialogues: int, seed: int) -> Iterator[Users]:
        """Batches of users, the same for the same seed. A pair recurs only after all others."""

    @abstractmethod
    def partners(
        self, reads_history: bool, hides_seen: bool, batch: int, rng: np.random.Generator
    ) -> Iterator[Users]:
        """Endless batches for such an agent to practise with."""

    @abstractmethod
    def summarize(self, outcomes: pd.DataFrame) -> dict[str, Any]:
        """The game's measures, with their intervals, from a row for each dialogue."""

    @abstractmethod
    def dev_score(self, outcomes: pd.DataFrame) -> float:
        """What training raises."""

    def usual_dialogues(self, split: Split) -> int | None:
        """How many to measure, if the game's protocol says."""
        return None

    def with_user(self, user: UserSettings) -> Self:
        """A user who behaves differently, but has the same sentences, typos included."""
        other = copy(self)
        other.user = user
        return other

    def targets(self, split: Split) -> Pairs:
        """The pairs of `split` that this kind of user may be looking for."""
        return self.data.dataset.pairs[split][self.target_rows(split)]

    def target_rows(self, split: Split) -> Indices:
        return liked_rows(self.data, self.user, split)

    def drawn_rows(self, split: Split, dialogues: int, rng: np.random.Generator) -> Indices:
        return np.resize(rng.permutation(self.target_rows(split)), dialogues)


def user_named(name: str) -> UserSettings:
    """A built-in user or, with the usual settings of its game, one's own as "module:Class"."""
    if name in USERS:
        return USERS[name]
    if not OWN_CODE.fullmatch(name):
        raise InputError(f"{name!r} is not one of {', '.join(USERS)}, or module:Class")
    usual = load_class(name, Game).rules.usual_user  # type: ignore[type-abstract]
    return USERS[usual].but(name=name, like=usual)


def with_strangers(pairs: Pairs, rng: np.random.Generator) -> Pairs:
    strangers = rng.random(len(pairs)) < ANONYMOUS_SHARE
    return replace(pairs, users=np.where(strangers, ANONYMOUS, pairs.users))


def liked_rows(data: DatasetTensors, user: UserSettings, split: Split) -> Indices:
    pairs = data.dataset.pairs[split]
    # On a scale that ends below the minimum, such as 0 and 1, the top rating is a liking.
    top = np.nan_to_num(data.dataset.pairs[Split.TRAIN].ratings, nan=np.inf).max()
    liked = np.flatnonzero(pairs.are_liked(min(user.min_rating, top)))
    if not len(liked):
        raise InputError(
            f"{data.dataset.folder}: no {split} pair is rated {user.min_rating:g} "
            "or more; add ratings or lower --min-rating"
        )
    return liked
