"""Receiving files. They wait in a scratch folder, which is gone once the request ends."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from flask import request
from werkzeug.datastructures import FileStorage
from werkzeug.security import safe_join

from collector.core.errors import Refused
from collector.core.home import current_home
from trainer.errors import InputError, reading


@dataclass(frozen=True)
class Upload:
    scratch: Path

    def file(self, field: str) -> Path | None:
        """Under its own name, since its ending says its format and messages name it."""
        file = request.files.get(field)
        return self._save(file, field) if file else None

    def required(self, field: str) -> Path:
        path = self.file(field)
        if path is None:
            raise Refused(f"Choose the {field} file.")
        return path

    def folder(self) -> Path:
        """A browser sends a folder as files, each named by its path from that folder's parent."""
        for file in filter(None, request.files.getlist("folder")):
            self._save(file, "folder")
        received = list(self.scratch.glob("folder/*"))
        if len(received) != 1 or not received[0].is_dir():
            raise Refused("Choose one whole folder.")
        return received[0]

    def _save(self, file: FileStorage, field: str) -> Path:
        place = safe_join(str(self.scratch / field), file.filename or "")
        if place is None:
            raise Refused(f"{file.filename}: not a usable file name")
        with reading(file.filename):
            Path(place).parent.mkdir(parents=True, exist_ok=True)
            file.save(place)
        return Path(place)


def given_name() -> str | None:
    return request.form.get("name", "").strip() or None


@contextmanager
def receiving() -> Iterator[Upload]:
    """An error names a file as its sender knows it."""
    with tempfile.TemporaryDirectory(dir=current_home().folder, prefix=".upload") as scratch:
        try:
            yield Upload(Path(scratch))
        except InputError as error:
            message = str(error)
            for field in request.files:
                message = message.replace(f"{Path(scratch, field)}/", "")
            raise Refused(message) from error
