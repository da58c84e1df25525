"""Blocks or reinstates a worker for a researcher. Each is safe to repeat, and says what it did."""

from collector.accounts import audit
from collector.core.database import lock
from collector.core.text import tidy
from collector.models.workers import Worker
from collector.sentences import standing

LONGEST_REASON = 200


def block(worker: Worker, reason: str, actor: str) -> str:
    lock(worker)
    if worker.stopped:
        return f"{worker.pseudonym} was already {'erased' if worker.erased_at else 'blocked'}"
    reason = tidy(reason)[:LONGEST_REASON] or "no reason given"
    standing.stop(worker, reason)
    audit(actor, f"Blocked {worker.pseudonym}: {reason}")
    return f"Blocked {worker.pseudonym}: {reason}"


def reinstate(worker: Worker, actor: str) -> str:
    lock(worker)
    if not worker.stopped:
        return f"{worker.pseudonym} is not blocked"
    standing.reinstate(worker)
    audit(actor, f"Reinstated {worker.pseudonym}")
    return f"Reinstated {worker.pseudonym}"
