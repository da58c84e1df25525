"""Atomic, versioned, fingerprinted files and folders."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel

from trainer.errors import InputError, reading

MANIFEST = "manifest.json"
FORMAT_VERSION = 1


class Manifest(BaseModel):
    kind: str
    format: int
    files: dict[str, str]  # path inside the folder -> SHA-256 when it was written


def digest(path: Path) -> str:
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(paths: Iterable[Path]) -> str:
    """A short name for the contents of these files."""
    return hashlib.sha256("".join(map(digest, paths)).encode()).hexdigest()[:16]


def check_format(place: Path, found: int) -> None:
    if found > FORMAT_VERSION:
        raise InputError(
            f"{place}: written in format {found} by a newer Facetalk; "
            f"this one reads up to format {FORMAT_VERSION}"
        )


def open_folder(folder: Path, kind: str, editable: Iterable[str] = ()) -> None:
    """Check that `folder` holds an undamaged `kind` in a format that this version reads."""
    manifest = _read_manifest(folder)
    if manifest is None:
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "no such folder"
        raise InputError(f"{folder}: not a {kind} ({cause})")
    if manifest.kind != kind:
        raise InputError(f"{folder}: this is a {manifest.kind}, not a {kind}")
    check_format(folder, manifest.format)
    for name in manifest.files.keys() - set(editable):
        if digest(folder / name) != manifest.files[name]:
            raise InputError(f"{folder / name}: damaged, or changed since it was written")


def check_replaceable(out: Path, kind: str) -> None:
    """Refuse an output folder that holds anything but an untouched earlier `kind`."""
    if out.is_file():
        raise InputError(f"{out}: is a file, but a {kind} is a folder")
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
    out = out.resolve()
    draft, earlier = _sibling(out), _sibling(out)
    draft.mkdir()
    try:
        yield draft
        files = {name: digest(draft / name) for name in _file_names(draft)}
        manifest = Manifest(kind=kind, format=FORMAT_VERSION, files=files)
        (draft / MANIFEST).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        for name in [*files, MANIFEST]:
            _flush(draft / name)
        if out.exists():
            out.rename(earlier)
        draft.rename(out)
        shutil.rmtree(earlier, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def writing_file(out: Path) -> Iterator[Path]:
    """Yield a path whose contents become `out`, whole or not at all."""
    if out.is_dir():
        raise InputError(f"{out}: is a folder; name a file")
    draft = _sibling(out)
    try:
        yield draft
        _flush(draft)
        draft.replace(out)
    finally:
        draft.unlink(missing_ok=True)


def _read_manifest(folder: Path) -> Manifest | None:
    path = folder / MANIFEST
    if not path.is_file():
        return None
    with reading(path):
        return Manifest.model_validate_json(path.read_bytes())


def _file_names(folder: Path) -> list[str]:
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(name for name in names if name != MANIFEST)


def _sibling(out: Path) -> Path:
    """An unused name on the same file system, so that a rename is atomic."""
    with reading(out.parent):
        out.parent.mkdir(parents=True, exist_ok=True)
    return out.with_name(f".{out.name}.{secrets.token_hex(4)}.partial")


def _flush(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
