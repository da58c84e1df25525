"""Stored runs, loaded for chats and studies. A process imports torch only when it needs one."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from collector.core.home import current_home
from collector.models.library import StoredRun
from trainer.core.talker import Talker
from trainer.settings import UserSettings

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


@contextmanager
def in_use(stored: StoredRun) -> Iterator[Loaded]:
    """The run, for one turn. Raises `TimeoutError` if an earlier turn hangs."""
    if not _TURN.acquire(timeout=PATIENCE_SECONDS):
        raise TimeoutError(f"another turn has taken over {PATIENCE_SECONDS} seconds")
    try:
        yield _loaded(folder_of(stored))
    finally:
        _TURN.release()


def folder_of(stored: StoredRun) -> Path:
    return current_home().runs / stored.fingerprint


def open_run(folder: Path) -> "Run":
    import torch

    from trainer.runs import load_run

    torch.set_num_threads(1)
    return load_run(folder)


@lru_cache(maxsize=RUNS_IN_MEMORY)
def _loaded(folder: Path) -> Loaded:
    return Loaded(open_run(folder))
