"""Erases people's data at their request, from every table and file that can be changed.

Records of paid work stay, as accounts must, with the id that was paid. Nothing links those to a
word that the person wrote or a vote that they cast.
"""

import secrets
import time
from typing import NamedTuple

import sqlalchemy as sa

from collector.accounts import audit
from collector.core.damage.finding import damage_met, in_words
from collector.core.damage.leaving_out import leaving_out_damage
from collector.core.database import commit_and_remove_traces, db
from collector.core.errors import Refused
from collector.models.accounts import AuditEntry
from collector.models.workers import PlaceState, Submission, Worker
from collector.people.erasure import accounts, derived
from collector.sentences import standing
from collector.sentences.erasure import erase_sentences
from collector.tasks import places
from collector.work.registry import KINDS
from collector.work.validation.rewording import rewordings_for

REASON = "erased"  # in place of why they were blocked, which may quote them


class Traces(NamedTuple):
    runs: list[str]  # that learned from their words
    failures: list[str]


def erase(worker: Worker) -> Traces:
    """Change the tables, without committing."""
    runs = derived.runs_taught_by(worker)
    rewordings, failures = rewordings_for(worker)  # slow, so it comes before any lock
    launches = accounts.lock_launches(worker)
    _close_places(worker)
    standing.stop(worker, REASON)
    derived.restart_training(worker)
    for rewording in rewordings:
        rewording.store()
    for kind in KINDS.values():
        kind.erase(worker)
    erase_sentences(worker)
    blocked = f"Blocked {worker.pseudonym}"
    blocks = sa.update(AuditEntry).where(AuditEntry.action.startswith(f"{blocked}:"))
    db.session.connection().execute(blocks.values(action=blocked))
    accounts.close_accounts(worker, launches)
    worker.stopped, worker.external_id = REASON, f"erased-{secrets.token_hex(8)}"
    worker.erased_at = worker.erased_at or time.time()
    accounts.forget_unpaid()
    return Traces(runs, failures)


def erase_for_good(workers: list[Worker], actor: str) -> str:
    """Erase, commit, and clear the database's files. Safe to repeat. Says what was done."""
    fresh = [worker for worker in workers if not worker.erased_at]
    traces = leaving_out_damage(lambda: list(map(erase, workers)))
    runs = [run for each in traces for run in each.runs]
    failures = [failure for each in traces for failure in each.failures]
    if damaged := in_words(damage_met()):
        failures.append(f"Whatever needs a damaged row was passed over. {damaged}")
    done = f"Erased {', '.join(worker.pseudonym for worker in fresh)}"
    if runs:
        done += (
            f". Their wording is still in {', '.join(dict.fromkeys(runs))}. A run never changes, "
            "so train it again and delete the old one"
        )
    if fresh:
        audit(actor, done)
    if not commit_and_remove_traces():
        failures.append(
            "The database's files may still hold copies, as a long read or a full disk kept them "
            "from being rewritten."
        )
    if failures:
        again = "Once that is mended, run `erase` again with the pseudonym."
        raise Refused(" ".join([f"{done}."] * bool(fresh) + [*dict.fromkeys(failures), again]))
    return done if fresh else "That worker had already been erased"


def _close_places(worker: Worker) -> None:
    for submission in db.session.scalars(sa.select(Submission).filter_by(worker=worker)).all():
        places.close(submission, PlaceState.LEFT)
    db.session.execute(sa.update(Submission).filter_by(worker_id=worker.id).values(drafts=None))
