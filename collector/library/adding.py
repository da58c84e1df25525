"""Adds datasets and runs. Only a name that someone gave puts two catalogs into one dataset."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from collector.core.database import db
from collector.library.agents import check_loads
from collector.library.finding import latest_datasets, versions_of, with_fingerprint
from collector.library.folders import keep_and_lock, open_dataset
from collector.library.naming import checked_name, comes_from, free_name, rename_run
from collector.models.library import StoredDataset, StoredRun
from trainer.common import storage
from trainer.core.run_record import read_record
from trainer.data.dataset import KIND, SPEC, Dataset, load_dataset
from trainer.data.importing import import_source
from trainer.data.readers.sample import generate_sample
from trainer.data.spec import read_spec
from trainer.errors import InputError, reading

SAMPLE_NAME, SAMPLE_ITEMS = "Sample restaurants", 1500
_COPY_MARK = "\n# This line tells the dataset from another with the same contents.\n"


def add_dataset(folder: Path, name: str, notes: str = "") -> StoredDataset:
    """The newest version of the dataset `name`, which begins here if the name is free."""
    return add_version(load_dataset(folder), name, notes)


def add_version(dataset: Dataset, name: str, notes: str = "") -> StoredDataset:
    name = checked_name(StoredDataset, name)
    keep_and_lock(StoredDataset, dataset.fingerprint, dataset.folder)
    stored = with_fingerprint(StoredDataset, dataset.fingerprint) or _insert(dataset, name, notes)
    if stored.name != name:  # the other dataset keeps its name, its versions and its templates
        with _marked_copy(dataset) as copy:
            return add_version(copy, name, notes)
    stored.added_at = time.time()  # going back to an earlier version makes it the newest again
    return stored


def add_new_dataset(dataset: Dataset, default: str, notes: str = "") -> StoredDataset:
    """A dataset that nobody named. It joins no other, and is left as it is if it is here."""
    keep_and_lock(StoredDataset, dataset.fingerprint, dataset.folder)
    known = with_fingerprint(StoredDataset, dataset.fingerprint)
    return known or _insert(dataset, free_name(StoredDataset, default), notes)


def add_dataset_folder(folder: Path, name: str | None) -> StoredDataset:
    """A user's folder. Its own name makes it a version only of the catalog that it was before."""
    dataset, default = load_dataset(folder), folder.resolve().name
    if with_fingerprint(StoredDataset, dataset.fingerprint) is None:
        _check_edited_labels(folder)
    if name := name or _earlier_name(dataset, default):
        return add_version(dataset, name)
    return add_new_dataset(dataset, default)


def add_sample_dataset() -> StoredDataset:
    """Its newest version, if it was added before and edited."""
    with tempfile.TemporaryDirectory() as scratch:
        sample = import_source(generate_sample(SAMPLE_ITEMS), Path(scratch, "sample"))
        return versions_of(add_new_dataset(sample, SAMPLE_NAME))[0]


def add_run(folder: Path, name: str | None, rehearsal: bool = False) -> StoredRun:
    """The newest run called `name`. With none, it keeps the one it has here or gets a free one."""
    record = read_record(folder).model_dump(mode="json")
    name = name and checked_name(StoredRun, name)
    fingerprint = _run_fingerprint(folder)
    keep_and_lock(StoredRun, fingerprint, folder)
    run = with_fingerprint(StoredRun, fingerprint)
    if run is None:
        name = name or free_name(StoredRun, folder.resolve().name)
        run = StoredRun(
            fingerprint=fingerprint, name=name, stored_record=record, rehearsal=rehearsal
        )
        db.session.add(run)
        db.session.flush()
    elif name:
        rename_run(run, name)
        run.added_at = time.time()
    return run


def add_run_folder(folder: Path, name: str | None) -> StoredRun:
    """A script trains into one folder again and again, so its name passes to the newest run."""
    if read_record(folder).settings.own_code:
        check_loads(folder)
    known = with_fingerprint(StoredRun, _run_fingerprint(folder))
    return add_run(folder, name or (known.name if known else folder.resolve().name))


def _run_fingerprint(folder: Path) -> str:
    return storage.fingerprint([folder / storage.MANIFEST])  # it holds each file's digest


def _insert(dataset: Dataset, name: str, notes: str) -> StoredDataset:
    ontology = dataset.catalog.ontology
    stored = StoredDataset(
        fingerprint=dataset.fingerprint,
        name=name,
        items=dataset.catalog.n_items,
        facets=ontology.n_facets,
        synthetic=dataset.about.synthetic,
        outline={each.name: {"label": each.label, "kind": each.kind} for each in ontology.facets},
        notes=notes,
    )
    db.session.add(stored)
    db.session.flush()
    return stored


@contextmanager
def _marked_copy(dataset: Dataset) -> Iterator[Dataset]:
    """The same contents under another fingerprint, since a fingerprint belongs to one dataset."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, KIND)
        dataset.copy_to(folder)
        (folder / SPEC).write_bytes((folder / SPEC).read_bytes() + _COPY_MARK.encode())
        yield load_dataset(folder)


def _earlier_name(dataset: Dataset, default: str) -> str | None:
    for stored in latest_datasets():
        with suppress(InputError):  # a damaged copy cannot be compared
            if comes_from(stored.name, default) and dataset.is_like(open_dataset(stored)):
                return stored.name
    return None


def _check_edited_labels(folder: Path) -> None:
    """An earlier release's import let two facets share a label, and what it wrote still opens."""
    try:
        storage.open_folder(folder, KIND)
    except InputError:  # its facets.toml was edited since
        with reading(folder / SPEC):
            read_spec(folder / SPEC).check_labels()
