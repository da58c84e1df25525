"""Deletes datasets and runs that nothing needs. `remove_deleted` commits, and removes the files."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from collector.accounts import audit
from collector.core.database import db
from collector.core.errors import Refused
from collector.jobs import queue
from collector.library.chat import delete_chats
from collector.library.finding import lock_library, versions_of
from collector.library.folders import mark_deleted
from collector.models.campaigns import Campaign
from collector.models.chats import Conversation
from collector.models.jobs import ACTIVE, Job, JobKind, JobState
from collector.models.library import Stored, StoredDataset, StoredRun
from collector.models.studies import Arm
from collector.work.campaigns import collection_of
from collector.work.registry import kind_of


class Use(NamedTuple):
    described: str
    campaign_id: int | None = None
    job_id: int | None = None


def uses_of_dataset(versions: Sequence[StoredDataset]) -> list[Use]:
    """Campaigns, and training that may yet go on. A run has its own copy of its dataset."""
    pinned = sa.select(Campaign).where(Campaign.dataset_id.in_(each.id for each in versions))
    campaigns = dict.fromkeys(map(collection_of, db.session.scalars(pinned.order_by(Campaign.id))))
    fingerprints = {each.fingerprint for each in versions}
    training = queue.unfinished(JobKind.TRAINING)
    jobs = (job for job in training if job.settings["dataset"] in fingerprints)
    return [*map(_use, campaigns), *map(_use, jobs)]


def uses_of_run(run: StoredRun) -> list[Use]:
    studies = sa.select(Campaign).join(Arm, Arm.study_id == Campaign.id).filter_by(run_id=run.id)
    jobs = sa.select(Job).where(Job.run_id == run.id, Job.state.in_(ACTIVE))
    studies = studies.order_by(Campaign.id)
    return [*map(_use, db.session.scalars(studies)), *map(_use, db.session.scalars(jobs))]


def delete_dataset(stored: StoredDataset, actor: str, only_version: bool = False) -> str:
    """All its versions, unless told otherwise. Says what was deleted."""
    lock_library(stored)
    versions, what = versions_of(stored), f"the dataset “{stored.name}”"
    if only_version and versions[1:]:
        versions, what = [stored], f"version {stored.fingerprint[:6]} of {what}"
    _check_unused(what, uses_of_dataset(versions))
    return _delete(versions, what, actor)


def delete_run(run: StoredRun, actor: str) -> str:
    """The researchers' own chats with it go too. Says what was deleted."""
    lock_library(run)
    _check_unused(run.described, uses_of_run(run))
    delete_chats(Conversation.run_id == run.id)
    for job in db.session.scalars(sa.select(Job).filter_by(run_id=run.id)).all():
        if job.state is JobState.DONE:
            job.run, job.message = None, "Its run has since been deleted."
        else:
            queue.discard(job)
    return _delete([run], run.described, actor)


def _use(by: Campaign | Job) -> Use:
    if isinstance(by, Job):
        return Use(f"the {by.state} {by.kind} of “{by.name}” (job {by.id})", job_id=by.id)
    kind = "rehearsal" if by.rehearsal else kind_of(by).called
    return Use(f"the {kind} “{by.name}” (campaign {by.id})", campaign_id=by.id)


def _check_unused(what: str, uses: list[Use]) -> None:
    if uses:
        listed = ", ".join(use.described for use in uses)
        raise Refused(f"Nothing was deleted, because {what} is used by {listed}.")


def _delete(entries: Sequence[Stored], what: str, actor: str) -> str:
    for entry in entries:
        mark_deleted(entry)
        db.session.delete(entry)
    audit(actor, f"Deleted {what}")
    return what
