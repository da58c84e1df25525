"""Limits the rate of requests that need no login. Each process counts in its own memory.

A classroom shares one address, so an address as such has no limit. Each link has one, and an
address that keeps guessing is answered only on links that are real.
"""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from werkzeug.exceptions import TooManyRequests

from trainer import limits

REMEMBERED = 200_000  # links or addresses; beyond this, counting starts afresh


@dataclass
class Throttle:
    """Threads share it without a lock: a count that is off by one does no harm."""

    minute: int = 0
    uses: Counter[tuple[str, str]] = field(default_factory=Counter)  # this minute's
    guesses: Counter[str] = field(default_factory=Counter)
    working: set[str] = field(default_factory=set)  # links that have proved to be real

    def admit(self, address: str, link: str, exists: Callable[[], bool]) -> None:
        minute, second = divmod(int(time.monotonic()), 60)
        if minute != self.minute or len(self.uses) + len(self.guesses) > REMEMBERED:
            self.minute, self.uses, self.guesses = minute, Counter(), Counter()
        if link not in self.working and self.guesses[address] >= limits.WRONG_GUESSES and exists():
            self.note_real(link)
        if link in self.working:
            self.uses[address, link] += 1
            too_many = self.uses[address, link] > limits.LINK_REQUESTS
        else:
            too_many = self.guesses[address] >= limits.WRONG_GUESSES
        if too_many:
            message = "Too many requests. Nothing is lost; please try again in a minute."
            raise TooManyRequests(message, retry_after=60 - second)

    def note_wrong(self, address: str) -> None:
        self.guesses[address] += 1

    def note_real(self, link: str) -> None:
        if len(self.working) >= REMEMBERED:
            self.working = set()
        self.working.add(link)
