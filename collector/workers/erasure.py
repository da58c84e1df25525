"""Erases people's data at their request, from every table and file that can be changed.

Records of paid work stay, as accounts must, with the id that was paid. Nothing links those to a
word that the person wrote or a vote that they cast.
"""

import secrets
import shutil
import time
from contextlib import suppress
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from collector.accounts import audit
from collector.core.damage.finding import damage_met, in_words
from collector.core.damage.leaving_out import leaving_out_damage
from collector.core.database import commit_and_remove_traces, db
from collector.core.errors import Refused
from collector.jobs import queue
from collector.library.agents import folder_of
from collector.models.accounts import AuditEntry
from collector.models.campaigns import Campaign
from collector.models.invites import Invite
from collector.models.jobs import JobKind, JobState
from collector.models.library import StoredDataset, StoredRun
from collector.models.payments import Launch, Payment, PaymentState
from collector.models.sentences import Sentence
from collector.models.workers import PlaceState, Submission, Worker
from collector.payments import earnings, invites
from collector.payments.locking import lock_launch
from collector.sentences import standing
from collector.sentences.erasure import erase_sentences
from collector.tasks import places
from collector.work.registry import KINDS
from collector.work.validation.rewording import rewordings_for
from trainer.core.run_record import TEMPLATES
from trainer.errors import InputError
from trainer.language.templates import read_templates

NOBODY = "erased"
# A rejection that has yet to be sent needs a reason, and Prolific wants 100 characters.
NO_REASON = (
    "This submission was rejected. The researcher's reason has since been erased, together with "
    "the participant's data, at the participant's request."
)
REASON = "erased"  # in place of why they were blocked, which may quote them


class Traces(NamedTuple):
    runs: list[str]  # that learned from their words
    failures: list[str]


def erase(worker: Worker) -> Traces:
    """Change the tables, without committing."""
    runs = runs_taught_by(worker)
    rewordings, failures = rewordings_for(worker)  # slow, so it comes before any lock
    launches = lock_launches(worker)
    _close_places(worker)
    standing.stop(worker, REASON)
    restart_training(worker)
    for rewording in rewordings:
        rewording.store()
    for kind in KINDS.values():
        kind.erase(worker)
    erase_sentences(worker)
    blocked = f"Blocked {worker.pseudonym}"
    blocks = sa.update(AuditEntry).where(AuditEntry.action.startswith(f"{blocked}:"))
    db.session.connection().execute(blocks.values(action=blocked))
    close_accounts(worker, launches)
    worker.stopped, worker.external_id = REASON, f"erased-{secrets.token_hex(8)}"
    worker.erased_at = worker.erased_at or time.time()
    forget_unpaid()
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


def lock_launches(worker: Worker) -> list[Launch]:
    """A launch is locked before its places."""
    involved = sa.or_(
        *(
            Launch.id.in_(sa.select(model.launch_id).filter_by(worker_id=worker.id))
            for model in (Payment, Invite)
        )
    )
    launches = db.session.scalars(sa.select(Launch).where(involved).order_by(Launch.id)).all()
    for launch in launches:
        lock_launch(launch)
    return list(launches)


def close_accounts(worker: Worker, launches: list[Launch]) -> None:
    """Once their places are closed: settle what they are owed, and free what else was reserved."""
    for launch in launches:
        earnings.catch_up(launch)
        if launch.problem:  # a platform's message may name them, and the next round repeats it
            launch.problem, launch.due_at = None, 0
    for invite in db.session.scalars(sa.select(Invite).filter_by(worker=worker)).all():
        invites.revoke(invite)
    for payment in db.session.scalars(sa.select(Payment).filter_by(worker=worker)).all():
        if payment.state is PaymentState.WORKING and not earnings.has_worked(payment):
            payment.move(PaymentState.VOID)
        if payment.rejection:
            payment.rejection = payment.rejection | {"message": NO_REASON}
        payment.failure = None  # likewise


def forget_unpaid() -> None:
    """Take the name off erased workers' payments that came to nothing, then or since."""
    erased = Payment.worker_id.in_(sa.select(Worker.id).where(Worker.erased_at.is_not(None)))
    nothing = Payment.state.in_([PaymentState.VOID, PaymentState.REJECTED]) | (
        Payment.pay_cents + Payment.bonus_cents == 0
    )
    unpaid = sa.select(Payment).where(erased, nothing, Payment.paid_cents == 0)
    for payment in db.session.scalars(unpaid.where(Payment.payee != NOBODY)).all():
        payment.payee, payment.concern, payment.failure = NOBODY, None, None
        if payment.launch.by_hand:  # a platform's id is needed to read its lists
            payment.reference = f"{NOBODY}-{payment.id}"


def runs_taught_by(worker: Worker) -> list[str]:
    """Those with one of their templates, and those that had real turns once theirs were in."""
    own = sa.select(Sentence.template["text"].as_string()).filter_by(worker_id=worker.id)
    texts, since = set(db.session.scalars(own)), _harvested_since(worker)
    taught = []
    for run in db.session.scalars(sa.select(StoredRun).order_by(StoredRun.id)) if since else []:
        record = run.record
        heard = record.real_turns > 0 or record.collected_templates > 0
        has_them = heard and run.added_at > since.get(record.dataset_fingerprint, run.added_at)
        with suppress(InputError):  # a damaged run is judged by its date alone
            held = read_templates(folder_of(run) / TEMPLATES).templates
            has_them |= any(template.text in texts for template in held)
        if has_them and (run.rehearsal or not worker.rehearsal):
            taught.append(run.described)
    return taught


def restart_training(worker: Worker) -> None:
    """Unfinished training forgets its parts. If it is running, its process ends at once."""
    datasets = _harvested_since(worker)
    language = "rehearsal" if worker.rehearsal else "collected"
    for job in queue.unfinished(JobKind.TRAINING):
        if job.settings.get("dataset") in datasets and job.settings.get("language") == language:
            if job.state is JobState.RUNNING and job.under_way:
                job.state = JobState.QUEUED
            shutil.rmtree(queue.scratch_of(job), ignore_errors=True)


def _harvested_since(worker: Worker) -> dict[str, float]:
    """For each version of a dataset, when they wrote their first harvested sentence on any."""
    version = aliased(StoredDataset)
    first = (
        sa.select(version.fingerprint, sa.func.min(Sentence.written_at))
        .join_from(Sentence, Campaign)
        .join(StoredDataset, StoredDataset.id == Campaign.dataset_id)
        .join(version, version.name == StoredDataset.name)
        .where(Sentence.worker_id == worker.id, Sentence.spans.is_not(None))
        .group_by(version.fingerprint)
    )
    return dict(db.session.execute(first).all())
