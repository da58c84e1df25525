"""Names of datasets and runs.

Datasets that share a name are versions of one, and share their templates and exports. Runs that
share a name share nothing else, and the name finds the newest.
"""

import itertools
import re

import sqlalchemy as sa

from collector.accounts import audit
from collector.core.database import db
from collector.core.errors import Refused
from collector.core.text import tidy
from collector.library.finding import lock_library, named, versions_of
from collector.models.campaigns import Campaign
from collector.models.jobs import Job
from collector.models.library import Stored, StoredDataset, StoredRun
from collector.models.tasks import Task
from trainer import limits

_LONGEST_STEM = limits.NAME_LENGTH - len(" (999)")


def checked_name(model: type[Stored], name: str) -> str:
    """`name` as it is stored."""
    if in_use := named(model, name):
        return in_use[0].name
    if not 0 < len(name := tidy(name)) <= limits.NAME_LENGTH:
        raise Refused(f"Give a name of 1 to {limits.NAME_LENGTH} characters.")
    return name


def free_name(model: type[Stored], default: str) -> str:
    """`default`, or else the first of `default (2)`, `default (3)` ... that nothing has."""
    default = tidy(default)[: limits.NAME_LENGTH].strip() or model.__tablename__
    numbered = (f"{default[:_LONGEST_STEM].strip()} ({number})" for number in itertools.count(2))
    return next(name for name in itertools.chain([default], numbered) if not named(model, name))


def comes_from(name: str, default: str) -> bool:
    """Whether `name` is `default`, as it stands or as `free_name` would number it."""
    stem, default = re.sub(r" \(\d+\)$", "", name), tidy(default)
    return tidy(name) == default or stem[:_LONGEST_STEM].strip() == default[:_LONGEST_STEM].strip()


def rename(stored: Stored, name: str, actor: str) -> None:
    """Rename a run, or a dataset with all its versions. A name that is in use is refused."""
    lock_library(stored)
    model, kind, old = type(stored), stored.__tablename__, stored.name
    if (name := checked_name(model, name)) == old:
        return
    if named(model, name):
        raise Refused(f"Another {kind} is called “{name}”. Choose a different name.")
    if isinstance(stored, StoredDataset):
        _rename_dataset(stored, name)
    elif isinstance(stored, StoredRun):
        rename_run(stored, name)
    audit(actor, f"Renamed the {kind} “{old}” to “{name}”")


def rename_run(run: StoredRun, name: str) -> None:
    """A study keeps the names that its agents began with, since its exports go by them."""
    run.name = name
    db.session.execute(sa.update(Job).filter_by(run_id=run.id).values(name=name))


def _rename_dataset(stored: StoredDataset, name: str) -> None:
    versions = versions_of(stored)
    # A study's target is "DATASET/ITEM", by which no worker meets an item twice in any study.
    campaigns = sa.select(Campaign.id).where(Campaign.dataset_id.in_(each.id for each in versions))
    targets = sa.update(Task).where(Task.campaign_id.in_(campaigns), Task.target.is_not(None))
    item = sa.func.substr(Task.target, len(stored.name) + 1, type_=sa.Text)
    db.session.connection().execute(targets.values(target=sa.literal(name, sa.Text) + item))
    for version in versions:
        version.name = name
