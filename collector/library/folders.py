"""The folders of stored datasets and runs. Each is named by its fingerprint.

A folder is there before its row is committed, and stays until the row's deletion is. So whenever
a process is killed, no row is left without its files.
"""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from filelock import FileLock, Timeout

from collector.core.database import db
from collector.core.errors import Refused
from collector.core.home import current_home
from collector.library.finding import lock_library, with_fingerprint
from collector.models.library import Stored, StoredDataset, StoredRun
from trainer.common import storage
from trainer.core.run_record import read_record
from trainer.data.dataset import Dataset, load_dataset
from trainer.errors import InputError

_LOCK, _MARK = ".library-lock", ".deleted"

# A fingerprint names the same contents for ever, so no process's copy can go stale.
_load_dataset = lru_cache(maxsize=2)(load_dataset)


def open_dataset(stored: StoredDataset) -> Dataset:
    folder = _shelf(StoredDataset) / stored.fingerprint
    dataset = _load_dataset(folder)
    if dataset.fingerprint != stored.fingerprint:
        raise Refused(f"{folder}: edited in place; undo that, and add an edited copy instead")
    return dataset


def keep_and_lock(model: type[Stored], fingerprint: str, source: Path) -> None:
    """Copy `source` in, and then lock the library: workers should not wait for the copying."""
    place = _shelf(model) / fingerprint
    with suppress(OSError):  # another process may be adding or removing the same contents
        if not _is_whole(model, place):  # equal fingerprints mean equal contents
            storage.copy_folder(source, place)
    lock_library()  # from here on, nobody removes it
    try:
        if not place.exists():
            storage.copy_folder(source, place)
    except OSError:
        if not place.exists():  # otherwise another process has just added it
            raise


def mark_deleted(stored: Stored) -> None:
    """Leave a mark beside the folder, for `remove_deleted`. The library must be locked."""
    tempfile.mkdtemp(_MARK, f".{stored.fingerprint}.", _shelf(type(stored)))


def remove_deleted() -> None:
    """Remove the marked folders that no row names. Commits first, and again afterwards.

    Unmarked folders stay, or starting with the wrong database would empty the home folder.
    """
    db.session.commit()
    models = StoredDataset, StoredRun
    if not (
        marks := {mark: model for model in models for mark in _shelf(model).glob(f".*{_MARK}")}
    ):
        return
    with suppress(Timeout), FileLock(current_home().folder / _LOCK, timeout=0):
        lock_library()
        for mark, model in marks.items():
            fingerprint = mark.name.split(".")[1]
            if with_fingerprint(model, fingerprint) is None:
                with suppress(FileNotFoundError):  # a killed process had come this far
                    mark.with_name(fingerprint).rename(mark / fingerprint)
        db.session.commit()
        for mark in marks:
            shutil.rmtree(mark, ignore_errors=True)


@contextmanager
def files_kept() -> Iterator[None]:
    """No folder is removed meanwhile, so a backup finds all that its copy of the database names."""
    with FileLock(current_home().folder / _LOCK):
        yield


def _shelf(model: type[Stored]) -> Path:
    return current_home().datasets if model is StoredDataset else current_home().runs


def _is_whole(model: type[Stored], place: Path) -> bool:
    with suppress(InputError):
        if model is StoredDataset:
            return load_dataset(place).fingerprint == place.name
        return bool(read_record(place))
    return False
