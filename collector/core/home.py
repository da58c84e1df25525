"""The folder in which an installation keeps its files. Several hosts may share it."""

import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from flask import current_app

from trainer.errors import InputError, reading

DEFAULT_HOME = Path("facetalk-data")
DATABASE, SIGNING_KEY = "facetalk.sqlite", "signing.key"


@dataclass(frozen=True)
class Home:
    folder: Path

    @property
    def datasets(self) -> Path:
        return self.folder / "datasets"

    @property
    def runs(self) -> Path:
        return self.folder / "runs"

    @property
    def database_url(self) -> str:
        path = self.folder / DATABASE
        with reading(path):
            if not path.exists():
                path.touch(mode=0o600)  # the folder may have been there, and open to others
            elif not path.stat().st_size and any(self.datasets.iterdir()):
                # SQLite would take it for a new database, and the loss would go unnoticed.
                raise InputError(f"{path}: damaged (it is empty); restore it from a backup")
        return f"sqlite:///{path}"

    def create(self) -> None:
        with reading(self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.datasets.mkdir(exist_ok=True)
            self.runs.mkdir(exist_ok=True)

    def signing_key(self) -> str:
        """The key of researchers' sessions, made by whichever process first asks for it."""
        path = self.folder / SIGNING_KEY
        if not path.exists():
            with tempfile.NamedTemporaryFile("w", dir=self.folder) as draft:
                draft.write(secrets.token_hex(32))
                draft.flush()
                os.fsync(draft.fileno())
                with suppress(FileExistsError):
                    os.link(draft.name, path)
        return path.read_text(encoding="ascii")


def current_home() -> Home:
    return current_app.config["HOME"]
