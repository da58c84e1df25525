"""Atomic, versioned, fingerprinted files and folders."""

import errno
import glob
import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel, TypeAdapter, field_validator

from trainer.errors import InputError, reading

MANIFEST = "manifest.json"
FORMAT_VERSION = 1
LATER_FORMATS = {"run": 2}  # of the kinds of folder that have changed since

_LOCK, _DRAFT, _EARLIER = "lock", "draft", "earlier"  # in a writer's scratch folder
_NO_ROOM = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]


class Manifest(BaseModel):
    kind: str
    format: int
    files: dict[str, str]  # path inside the folder -> SHA-256 when it was written

    @field_validator("files")
    @classmethod
    def _inside(cls, files: dict[str, str]) -> dict[str, str]:
        for path in map(PurePosixPath, files):
            if path.is_absolute() or ".." in path.parts:
                raise ValueError(f"{path} is outside the folder")
        return files


def digest(path: Path) -> str:
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(paths: Iterable[Path]) -> str:
    """A short name for the contents of these files."""
    return hashlib.sha256("".join(map(digest, paths)).encode()).hexdigest()[:16]


def check_format(place: Path, content: Mapping[str, Any]) -> None:
    """Comes before any other check of `content`, whose shape a newer format may have changed."""
    with reading(f"{place}: format"):
        found = TypeAdapter(int).validate_python(content.get("format", FORMAT_VERSION))
    if found > (newest := LATER_FORMATS.get(str(content.get("kind")), FORMAT_VERSION)):
        raise InputError(
            f"{place}: written in format {found} by a newer Facetalk; "
            f"this one reads up to format {newest}"
        )


def open_folder(folder: Path, kind: str, editable: Iterable[str] = ()) -> None:
    """Check that `folder` holds an undamaged `kind` in a format that this version reads."""
    _finish_swap(folder)
    manifest = _read_manifest(folder)
    if manifest is None:
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "no such folder"
        raise InputError(f"{folder}: not a {kind} ({cause})")
    if manifest.kind != kind:
        raise InputError(f"{folder}: this is a {manifest.kind}, not a {kind}")
    for name in manifest.files.keys() - set(editable):
        if not (folder / name).is_file():
            raise InputError(f"{folder / name}: missing, so this {kind} is damaged")
        if digest(folder / name) != manifest.files[name]:
            raise InputError(f"{folder / name}: damaged, or changed since it was written")


def check_replaceable(out: Path, kind: str) -> None:
    """Refuse an output folder that holds anything but an untouched earlier `kind`."""
    if out.is_file():
        raise InputError(f"{out}: is a file, but a {kind} is a folder")
    _finish_swap(out)
    manifest = _read_manifest(out)
    written = manifest.files if manifest and manifest.kind == kind else {}
    for name in _file_names(out):
        if name not in written or digest(out / name) != written[name]:
            raise InputError(
                f"{out}: writing a {kind} here would lose {name}; choose another folder"
            )


@contextmanager
def writing_folder(out: Path, kind: str) -> Iterator[Path]:
    """Yield an empty folder that becomes `out`, whole or not at all."""
    check_replaceable(out, kind)
    with _drafting(out.resolve()) as draft:
        draft.mkdir()
        yield draft
        files = {name: digest(draft / name) for name in _file_names(draft)}
        manifest = Manifest(kind=kind, format=LATER_FORMATS.get(kind, FORMAT_VERSION), files=files)
        (draft / MANIFEST).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        _swap_in(draft, out.resolve())


def copy_folder(source: Path, out: Path) -> None:
    """Make `out` a copy of `source`, whole or not at all, whatever `out` held before."""
    with _drafting(out) as draft:
        shutil.copytree(source, draft)
        _swap_in(draft, out)


@contextmanager
def writing_file(out: Path) -> Iterator[Path]:
    """Yield a path whose contents become `out`, whole or not at all."""
    if out.is_dir():
        raise InputError(f"{out}: is a folder; name a file")
    with _drafting(out) as draft:
        draft.touch()
        yield draft
        _flush(draft)
        draft.replace(out)
        _flush(out.parent)


@contextmanager
def _drafting(out: Path) -> Iterator[Path]:
    """An unused path on `out`'s file system, so that a rename is atomic.

    Its folder is locked while its writer lives. That tells a later writer what a kill has left.
    """
    from filelock import FileLock, Timeout  # slow to load, and `--help` imports this module

    scratch = out.with_name(f".{out.name}.{secrets.token_hex(4)}.partial")
    try:
        for other in _scratch_folders(out):
            if (other / _DRAFT).exists() or (other / _EARLIER).exists():  # made after its lock
                with suppress(Timeout, OSError), FileLock(other / _LOCK, timeout=0):
                    shutil.rmtree(other)
        with reading(out.parent):
            scratch.mkdir(parents=True)
        with FileLock(scratch / _LOCK):
            yield scratch / _DRAFT
    except Exception as error:
        # Each library that writes has its own type of error, but all quote the system's words.
        if cause := next((words for words in _NO_ROOM if words in str(error)), None):
            raise InputError(f"{out}: not written ({cause}); nothing was replaced") from error
        raise
    finally:
        _finish_swap(out)
        shutil.rmtree(scratch, ignore_errors=True)


def _swap_in(draft: Path, out: Path) -> None:
    for path in [*draft.rglob("*"), draft]:
        _flush(path)
    if out.exists():
        out.rename(draft.with_name(_EARLIER))
    with suppress(FileNotFoundError):  # a reader came at this very moment, and has done it
        draft.rename(out)
    _flush(out.parent)


def _finish_swap(out: Path) -> None:
    """A writer that was killed between its two renames has left a whole draft, and no `out`."""
    for scratch in [] if out.exists() else _scratch_folders(out.resolve()):
        if (scratch / _EARLIER).exists():
            with suppress(OSError):
                (scratch / _DRAFT).rename(out.resolve())


def _scratch_folders(out: Path) -> list[Path]:
    return list(out.parent.glob(f".{glob.escape(out.name)}.{'[0-9a-f]' * 8}.partial"))


def _read_manifest(folder: Path) -> Manifest | None:
    path = folder / MANIFEST
    if not path.is_file():
        return None
    with reading(f"{path} is damaged"):
        content = TypeAdapter(dict[str, Any]).validate_python(json.loads(path.read_bytes()))
        check_format(folder, content)
        return Manifest.model_validate(content)


def _file_names(folder: Path) -> list[str]:
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(name for name in names if name != MANIFEST)


def _flush(path: Path) -> None:
    """A file's contents, or a folder's names. Not every file system can flush a folder."""
    with suppress(*[OSError] * path.is_dir()):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
