"""Pools of helper processes for training."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import torch
import torch.multiprocessing


def process_pool(size: int | None, setup: Callable[[], None] | None = None) -> ProcessPoolExecutor:
    """Fresh processes, since torch's threads do not survive a fork. Each calls `setup` once."""
    return ProcessPoolExecutor(size, torch.multiprocessing.get_context("spawn"), _start, (setup,))


def _start(setup: Callable[[], None] | None) -> None:
    torch.set_num_threads(1)  # so that no result depends on the number of processes
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if setup:
        setup()


def _end_with_parent() -> None:
    """A killed parent cannot stop its pool, which would then work on unseen."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
