"""Backs an installation up while it serves, and restores it.

A backup is a home folder with a SQLite database, whichever database it came from, so it restores
into either.
"""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from collector.accounts import audit
from collector.app import create_app
from collector.database import db
from collector.errors import Refused
from collector.home import DATABASE, SIGNING_KEY, Home, current_home
from collector.library import files_kept
from collector.models.campaigns import Campaign, CampaignState
from collector.models.library import StoredDataset, StoredRun
from collector.models.payments import SETTLED, Launch, Payment
from collector.payments import launching
from collector.recruiters.registry import LINK
from trainer import run_record, storage
from trainer.data import dataset

KIND = "backup"
ROWS_AT_ONCE = 2000


def back_up(out: Path) -> None:
    """The database as of one moment, and the datasets and runs that it names, all checked."""
    home = current_home()
    with files_kept(), storage.writing_folder(out, KIND) as draft:
        draft.chmod(0o700)  # it holds workers' links and researchers' sessions
        shutil.copy(home.folder / SIGNING_KEY, draft)
        if db.engine.name == "sqlite":
            db.session.execute(sa.text("VACUUM INTO :path"), {"path": str(draft / DATABASE)})
        else:
            moment = db.engine.connect().execution_options(isolation_level="REPEATABLE READ")
            with moment as source, _database_in(draft) as copy:
                _copy_rows(source, copy)
        (draft / DATABASE).chmod(0o600)
        with _database_in(draft) as copy:
            for model, kind in ((StoredDataset, dataset.KIND), (StoredRun, run_record.KIND)):
                for fingerprint in copy.scalars(sa.select(model.fingerprint)):
                    place = Path(f"{kind}s", fingerprint)
                    storage.open_folder(home.folder / place, kind, editable=[dataset.SPEC])
                    shutil.copytree(home.folder / place, draft / place)


def restore(backup: Path, actor: str) -> list[int]:
    """Fill an empty installation, leaving the commit to the caller. Returns what was paused."""
    home = current_home()
    storage.open_folder(backup, KIND)
    if any(db.session.scalar(sa.select(table.select().exists())) for table in _tables()):
        raise Refused(
            f"{db.engine.url.database}: this database is in use; restore into a new --home "
            "or, with DATABASE_URL, into an empty database"
        )
    stored = Home(backup)
    for folder in [*stored.datasets.glob("*"), *stored.runs.glob("*")]:
        storage.copy_folder(folder, home.folder / folder.relative_to(backup))
    with storage.writing_file(home.folder / SIGNING_KEY) as key:
        shutil.copy(backup / SIGNING_KEY, key)
    with tempfile.TemporaryDirectory(dir=home.folder, prefix=".restore") as scratch:
        shutil.copy(backup / DATABASE, scratch)  # opening an older one migrates it
        target = db.session.connection()
        with _database_in(Path(scratch)) as source:
            _copy_rows(source, target)
    audit(actor, "Restored a backup")
    return _allow_for_what_came_later(actor)


def _allow_for_what_came_later(actor: str) -> list[int]:
    """Since the backup, a platform may have been sent bonuses and places that it does not show."""
    unsettled = sa.update(Payment).where(Payment.state.not_in(SETTLED))
    db.session.execute(unsettled.values(restored_at=time.time()))
    recruiting = sa.select(Launch).join(Campaign).where(Campaign.state == CampaignState.OPEN)
    launches = db.session.scalars(recruiting.where(Launch.recruiter != LINK)).all()
    for launch in launches:
        launching.set_state(launch, CampaignState.PAUSED, actor)
    return [launch.campaign_id for launch in launches]


@contextmanager
def _database_in(folder: Path) -> Iterator[sa.Connection]:
    """A transaction on the SQLite database of another home folder, brought up to date."""
    with create_app(folder).app_context():
        engine = db.engine
    try:
        with engine.begin() as connection:
            yield connection
    finally:
        engine.dispose()


def _tables() -> list[sa.Table]:
    return db.metadata.sorted_tables


def _copy_rows(source: sa.Connection, target: sa.Connection) -> None:
    for table in _tables():
        # A campaign comes after the one that it names as its validation.
        last = [key.parent.is_not(None) for key in table.foreign_keys if key.references(table)]
        rows = table.select().order_by(*last, *table.primary_key)
        rows = rows.execution_options(yield_per=ROWS_AT_ONCE)
        for batch in source.execute(rows).mappings().partitions():
            target.execute(table.insert(), list(map(dict, batch)))
        if target.dialect.name == "postgresql" and table.autoincrement_column is not None:
            counter = sa.func.pg_get_serial_sequence(table.name, "id")
            target.execute(sa.select(sa.func.setval(counter, sa.func.max(table.c.id))))
