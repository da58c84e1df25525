"""Calls to a platform for many things in turn, so that one's failure holds up no other."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from flask import current_app

from collector.core.damage.finding import damage_met, in_words
from collector.core.database import db
from collector.recruiters.base import TIMEOUT_SECONDS, PlatformError

T = TypeVar("T")

PATIENCE_SECONDS = 1.5 * TIMEOUT_SECONDS  # so one timeout is borne, and a second is an outage
UNEXPECTED = "Something unexpected went wrong; the server's log has the cause."


def attempt(action: Callable[[], object]) -> str | None:
    """What went wrong, if anything."""
    try:
        action()
    except PlatformError as error:
        return str(error)
    except Exception:
        db.session.rollback()
        current_app.logger.exception("A step of the outbox failed")
        return in_words(damage_met()) or UNEXPECTED
    return None


def attempt_each(items: Iterable[T], action: Callable[[T], object]) -> dict[T, str | None]:
    """What went wrong with each item that was tried.

    Once failures have taken too long, the rest wait for the next round. So callers vary the order.
    """
    outcomes: dict[T, str | None] = {}
    lost = 0.0
    for item in items:
        started = time.monotonic()
        outcomes[item] = attempt(partial(action, item))
        lost += time.monotonic() - started if outcomes[item] else 0
        if lost > PATIENCE_SECONDS:
            break
    return outcomes
