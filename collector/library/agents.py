"""All that runs an agent: chats, simulations, replays and training.

Only this module imports what needs torch, and only when it is called, so a process that collects
never loads it.
"""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from collector.core.database import Json
from collector.core.home import current_home
from collector.models.library import StoredRun
from trainer.common.progress import Progress
from trainer.core.talker import Talker
from trainer.data.dataset import Dataset, Pairs, Split
from trainer.language.templates import TemplateSet
from trainer.language.turns import Turn
from trainer.settings import TrainSettings, UserSettings

if TYPE_CHECKING:
    from trainer.runs import Run

RUNS_IN_MEMORY = 6
PATIENCE_SECONDS = 40  # for the turns ahead; a page gives up after 60
_TURN = threading.Lock()  # one turn at a time is fastest, and no run is loaded twice


@dataclass
class Loaded:
    run: "Run"

    @cached_property
    def chat(self) -> Talker:
        from trainer.chat.opening import open_chat

        return open_chat(self.run)

    def interview(self, rules: UserSettings, explore: bool) -> Talker:
        from trainer.chat.opening import open_interview

        return open_interview(self.run, rules, explore)


class Log(NamedTuple):
    """A dialogue that an agent had with a person. Items are given by their ids."""

    user: str
    target: str
    items: list[str]  # the list that it ended in, if any
    said: Sequence[tuple[str, str, tuple[str, ...]]]  # each message, its question and facet
    asked: list[str | None]  # about which facet after each; None where it recommended
    chances: list[dict[str | None, float]]  # that it had of each action


@contextmanager
def in_use(stored: StoredRun) -> Iterator[Loaded]:
    """The run, for one turn. Raises `TimeoutError` if an earlier turn hangs."""
    if not _TURN.acquire(timeout=PATIENCE_SECONDS):
        raise TimeoutError(f"another turn has taken over {PATIENCE_SECONDS} seconds")
    try:
        yield in_memory(folder_of(stored))
    finally:
        _TURN.release()


def check_loads(folder: Path) -> None:
    """So that a researcher, and not a worker, finds out that an agent's own code is missing."""
    _ = open_run(folder).agent_class


def folder_of(stored: StoredRun) -> Path:
    return current_home().runs / stored.fingerprint


def open_run(folder: Path) -> "Run":
    import torch

    from trainer.runs import load_run

    torch.set_num_threads(1)
    return load_run(folder)


@lru_cache(maxsize=RUNS_IN_MEMORY)
def in_memory(folder: Path) -> Loaded:
    return Loaded(open_run(folder))


def train(
    dataset: Dataset,
    out: Path,
    settings: TrainSettings,
    templates: TemplateSet | None,
    progress: Progress,
    turns: Sequence[Turn],
) -> "Run":
    from trainer import training

    return training.train(dataset, out, settings, templates, progress, turns=turns)


def simulate(
    stored: StoredRun, rules: UserSettings, dialogues: int, seed: int
) -> tuple[pd.DataFrame, Pairs]:
    """Each dialogue's outcome, and the test pairs that they were drawn from."""
    from trainer.core import loop

    run = open_run(folder_of(stored))  # a copy of its own, for which no chat has to wait
    run.check_talks()
    game = run.open_game(rules, Split.TEST, seed)
    return loop.simulate(run.agent, game, Split.TEST, dialogues, seed), game.targets(Split.TEST)


def rank_rewards(rules: UserSettings) -> list[float]:
    """What finding the target is worth at each place in the list."""
    import torch

    from trainer.core.rewards import examine_list

    ranks = torch.arange(1, rules.list_length + 1, dtype=torch.float64)
    return examine_list(ranks, torch.zeros_like(ranks), rules)[1].tolist()


def replay(
    stored: StoredRun, rules: UserSettings, logs: Iterable[tuple[StoredRun, Mapping[int, Log]]]
) -> dict[int, Json]:
    """The fields of each dialogue's `Replay`, with `stored` in place of the run that logged it."""
    from trainer.chat import replay
    from trainer.chat.interview import Interview
    from trainer.trackers.base import Utterance

    own, rng, found = Interview(open_run(folder_of(stored)), rules), np.random.default_rng(0), {}
    index = own.data.catalog.item_index
    for run, dialogues in logs:
        logger = own if run.id == stored.id else Interview(open_run(folder_of(run)), rules)
        for number, log in dialogues.items():
            said = [Utterance(*each) for each in log.said]
            turns = list(map(replay.LoggedTurn, said, log.asked, log.chances))
            items = [index[item] for item in log.items]
            dialogue = replay.LoggedDialogue(log.user, index[log.target], turns, items)
            found[number] = vars(replay.replay(own, logger, dialogue, rng))
    return found
