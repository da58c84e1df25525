"""Backs an installation up while it serves, and restores it.

A backup is a home folder with a SQLite database, whichever database it came from, so it restores
into either. Damaged rows are copied like the others, so that they can still be repaired.
"""

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from collector.accounts import audit
from collector.app import create_app
from collector.core.damage.cells import Unreadable
from collector.core.damage.copying import copy_rows
from collector.core.damage.finding import Damage, Damaged, all_damage
from collector.core.database import db
from collector.core.errors import Refused
from collector.core.home import DATABASE, SIGNING_KEY, Home, current_home
from collector.library import files_kept
from collector.models.campaigns import Campaign, CampaignState
from collector.models.library import StoredDataset, StoredRun
from collector.models.payments import SETTLED, Launch, Payment
from collector.payments import launching
from collector.recruiters.registry import paid_by_hand
from trainer.common import storage
from trainer.core import run_record
from trainer.data import dataset

KIND = "backup"
WHOLE_CAMPAIGN_REFUSED = (
    "Nothing was restored, since PostgreSQL cannot hold a row that a whole campaign needs. "
    "Restore the backup into SQLite, repair it there, and back that up."
)


class Restored(NamedTuple):
    paused: list[int]  # campaigns
    damaged: list[Damage]
    refused: list[Damage]  # rows that PostgreSQL cannot hold, and those that need them


def back_up(out: Path) -> list[Damage]:
    """The database as of one moment, and the datasets and runs that it names, all checked."""
    home = current_home()
    with files_kept(), storage.writing_folder(out, KIND) as draft:
        draft.chmod(0o700)  # it holds workers' links and researchers' sessions
        shutil.copy(home.folder / SIGNING_KEY, draft)
        if db.engine.name == "sqlite":
            db.session.execute(sa.text("VACUUM INTO :path"), {"path": str(draft / DATABASE)})
        else:
            moment = db.engine.connect().execution_options(isolation_level="REPEATABLE READ")
            with moment as source, _working_in(draft):
                copy_rows(source, db.session.connection())
        (draft / DATABASE).chmod(0o600)
        with _working_in(draft):
            for model, kind in ((StoredDataset, dataset.KIND), (StoredRun, run_record.KIND)):
                for name in _folders_named(model, home.folder / f"{kind}s"):
                    place = Path(f"{kind}s", name)
                    storage.open_folder(home.folder / place, kind, editable=[dataset.SPEC])
                    shutil.copytree(home.folder / place, draft / place)
            return all_damage()


def restore(backup: Path, actor: str) -> Restored:
    """Fill an empty installation, leaving the commit to the caller."""
    home = current_home()
    storage.open_folder(backup, KIND)
    tables = db.metadata.sorted_tables
    if any(db.session.scalar(sa.select(table.select().exists())) for table in tables):
        raise Refused(
            f"{db.engine.url.database}: this database is in use; restore into a new --home "
            "or, with DATABASE_URL, into an empty database"
        )
    stored = Home(backup)
    for folder in [*stored.datasets.glob("*"), *stored.runs.glob("*")]:
        storage.copy_folder(folder, home.folder / folder.relative_to(backup))
    with storage.writing_file(home.folder / SIGNING_KEY) as key:
        shutil.copy(backup / SIGNING_KEY, key)
    target = db.session.connection()
    for left in home.folder.glob(".restore*"):  # by a kill; an erasure would not reach it
        shutil.rmtree(left)
    with tempfile.TemporaryDirectory(dir=home.folder, prefix=".restore") as scratch:
        shutil.copy(backup / DATABASE, scratch)  # opening an older one migrates it
        with _working_in(Path(scratch)):
            damaged = all_damage()
            audit(actor, "Restored a backup")
            paused = _allow_for_what_came_later(actor)
            db.session.commit()
            if target.dialect.name != "sqlite":
                refused = copy_rows(db.session.connection(), target)
                if any(row.table == Campaign.__tablename__ for row in refused):
                    raise Damaged(WHOLE_CAMPAIGN_REFUSED, damaged or refused)
                return Restored(paused, damaged, refused)
        with closing(sqlite3.connect(Path(scratch, DATABASE))) as source:
            source.backup(target.connection.driver_connection)  # type: ignore[arg-type]
    return Restored(paused, damaged, [])


def _folders_named(model: type[StoredDataset | StoredRun], shelf: Path) -> list[str]:
    """Where a fingerprint is damaged, any folder may be the one."""
    names = list(db.session.scalars(sa.select(model.fingerprint)))
    return [each.name for each in shelf.glob("[!.]*")] if Unreadable in map(type, names) else names


def _allow_for_what_came_later(actor: str) -> list[int]:
    """Since the backup, a platform may have been sent bonuses and places that it does not show."""
    unsettled = sa.update(Payment).where(Payment.state.not_in(SETTLED))
    db.session.execute(unsettled.values(restored_at=time.time()))
    recruiting = sa.select(Launch).join(Campaign).where(Campaign.state == CampaignState.OPEN)
    launches = db.session.scalars(recruiting.where(Launch.recruiter.not_in(paid_by_hand()))).all()
    for launch in launches:
        launching.set_state(launch, CampaignState.PAUSED, actor)
    return [launch.campaign_id for launch in launches]


@contextmanager
def _working_in(folder: Path) -> Iterator[None]:
    """Meanwhile `db` is the SQLite database of another home folder, brought up to date."""
    with create_app(folder).app_context():
        try:
            yield
            db.session.commit()
        finally:
            db.session.close()
            db.engine.dispose()
