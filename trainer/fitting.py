"""The loop that trains any model to a plateau on dev."""

import copy
import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from trainer.common.progress import Progress


@dataclass(frozen=True)
class Schedule:
    steps: int  # updates between two looks at dev
    max_rounds: int
    patience: int = 2  # rounds without gain before the learning rate is cut
    cuts: int = 2  # after this many, the next stall ends training
    min_gain: float = 0.0  # a smaller rise on dev counts as a stall
    good_enough: float = float("inf")
    dips_first: bool = False  # it may start out worse than untrained, which then does not compete


def fit_to_plateau(
    stage: str,
    model: nn.Module,
    optimizer: torch.optim.Optimizer,
    train_round: Callable[[], None],
    dev_score: Callable[[], float],
    schedule: Schedule,
    progress: Progress,
) -> float:
    """Train in rounds, keep the weights whose `dev_score` was highest, and return that score."""

    @torch.no_grad()
    def measure() -> float:
        model.eval()
        return dev_score()

    best, weights = measure(), copy.deepcopy(model.state_dict())
    progress(stage, 0, best)
    best = -torch.inf if schedule.dips_first else best
    stalled = cuts = 0
    for rounds in itertools.count(1):
        model.train()
        train_round()
        score = measure()
        stalled = 0 if score > best + schedule.min_gain else stalled + 1
        if score > best:
            best, weights = score, copy.deepcopy(model.state_dict())
        if stalled == schedule.patience:
            stalled, cuts = 0, cuts + 1
            for group in optimizer.param_groups:
                group["lr"] /= 3
        ends = cuts > schedule.cuts or rounds == schedule.max_rounds or best >= schedule.good_enough
        progress(stage, 1 if ends else rounds / schedule.max_rounds, score)
        if ends:
            break
    model.load_state_dict(weights)
    return best


def descend(
    optimizer: torch.optim.Optimizer, loss: Callable[[], Tensor], steps: int
) -> Callable[[], None]:
    """A round of `steps` gradient steps, each on a fresh `loss()`."""

    def train_round() -> None:
        for _ in range(steps):
            optimizer.zero_grad()
            loss().backward()
            optimizer.step()

    return train_round


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch's own draws (initial weights, dropout), and restore the caller's afterwards."""
    with torch.random.fork_rng(range(torch.cuda.device_count() * torch.cuda.is_initialized())):
        torch.manual_seed(seed)
        yield
