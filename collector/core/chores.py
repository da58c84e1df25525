"""Periodic work. Every serving process runs it, so each chore is safe to run twice at once."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from flask import Flask

from collector.core.damage.leaving_out import leaving_out_damage
from collector.core.database import db


class Chore(NamedTuple):
    run: Callable[[], object]
    seconds: float  # between two runs
    strict: bool = False  # it pays or deletes, so it may not pass over a damaged row

    def once(self) -> object:
        return self.run() if self.strict else leaving_out_damage(self.run)


def start_chores(app: Flask, chores: Sequence[Chore]) -> None:
    """A thread for each, so that a slow one holds up no other."""
    for chore in chores:
        threading.Thread(target=_repeat, args=(app, chore), daemon=True).start()


def _repeat(app: Flask, chore: Chore) -> None:
    while True:
        time.sleep(chore.seconds)
        with app.app_context():
            try:
                chore.once()
                db.session.commit()
            except Exception:  # its next run must still happen
                logging.getLogger(__name__).exception("%s failed", chore.run.__name__)
