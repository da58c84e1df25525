"""Erases people's data at their request, from every table and file that can be changed.

Records of paid work stay, as accounts must, with the id that was paid. Nothing links those to a
word that the person wrote or a vote that they cast.
"""

import secrets
import time

import sqlalchemy as sa

from collector.accounts import audit
from collector.damage.leaving_out import leaving_out_damage
from collector.database import commit_and_remove_traces, db
from collector.erasure import accounts, derived, work
from collector.errors import Refused
from collector.models.accounts import AuditEntry
from collector.models.workers import Worker
from collector.quality import standing
from collector.study.erasure import erase_dialogues

REASON = "erased"  # in place of why they were blocked, which may quote them


def erase(worker: Worker) -> list[str]:
    """Change the tables, without committing. Returns the runs that learned from their words."""
    runs = derived.runs_taught_by(worker)
    rewordings = derived.rewordings(worker)  # slow, so it comes before any lock
    launches = accounts.lock_launches(worker)
    work.close_places(worker)
    standing.stop(worker, REASON)
    derived.restart_training(worker)
    for rewording in rewordings:
        rewording.store()
    erase_dialogues(worker)
    work.erase_sentences_and_votes(worker)
    blocked = f"Blocked {worker.pseudonym}"
    blocks = sa.update(AuditEntry).where(AuditEntry.action.startswith(f"{blocked}:"))
    db.session.connection().execute(blocks.values(action=blocked))
    accounts.close_accounts(worker, launches)
    worker.stopped, worker.external_id = REASON, f"erased-{secrets.token_hex(8)}"
    worker.erased_at = worker.erased_at or time.time()
    accounts.forget_unpaid()
    return runs


def erase_for_good(workers: list[Worker], actor: str) -> str:
    """Erase, commit, and clear the database's files. Safe to repeat. Says what was done."""
    fresh = [worker for worker in workers if not worker.erased_at]
    runs = leaving_out_damage(lambda: [run for worker in workers for run in erase(worker)])
    done = f"Erased {', '.join(worker.pseudonym for worker in fresh)}"
    if runs:
        done += (
            f". Their wording is still in {', '.join(dict.fromkeys(runs))}. A run never changes, "
            "so train it again and delete the old one"
        )
    if fresh:
        audit(actor, done)
    if not commit_and_remove_traces():
        raise Refused(
            f"{done}. " * bool(fresh) + "The database's files may still hold copies, as a long "
            "read or a full disk kept them from being rewritten. Run `erase` again later, with "
            "the pseudonym."
        )
    return done if fresh else "That worker had already been erased"
