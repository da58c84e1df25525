"""The datasets and runs of an installation: a row and a folder each."""

from collector.library.adding import (
    SAMPLE_NAME,
    add_dataset,
    add_dataset_folder,
    add_new_dataset,
    add_run,
    add_run_folder,
    add_sample_dataset,
    add_version,
)
from collector.library.finding import find, latest_datasets, newest_first, versions_of
from collector.library.folders import files_kept, open_dataset, remove_deleted

__all__ = [
    "SAMPLE_NAME",
    "add_dataset",
    "add_dataset_folder",
    "add_new_dataset",
    "add_run",
    "add_run_folder",
    "add_sample_dataset",
    "add_version",
    "files_kept",
    "find",
    "latest_datasets",
    "newest_first",
    "open_dataset",
    "remove_deleted",
    "versions_of",
]
