"""Adding datasets and runs by uploading their folders."""

import tempfile
from pathlib import Path

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.security import safe_join

from collector import library
from collector.database import db
from collector.errors import Refused
from collector.home import current_home
from collector.models.library import StoredDataset, StoredRun
from trainer.errors import InputError, reading

blueprint = Blueprint("library", __name__, url_prefix="/library")


@blueprint.get("/")
def show(error: str | None = None) -> str:
    return render_template(
        "dashboard/library.html",
        datasets=library.newest_first(StoredDataset),
        runs=library.newest_first(StoredRun),
        error=error,
    )


@blueprint.post("/sample")
def sample() -> ResponseReturnValue:
    return _added(library.add_sample_dataset().name)


@blueprint.post("/<any(dataset, run):what>")
def upload(what: str) -> ResponseReturnValue:
    add = library.add_dataset if what == "dataset" else library.add_run
    with tempfile.TemporaryDirectory(dir=current_home().folder, prefix=".upload") as scratch:
        try:
            folder = _receive_folder(scratch)
            stored = add(folder, request.form.get("name", "").strip() or folder.name)
        except InputError as error:
            return show(str(error).replace(f"{scratch}/", "")), 422
    return _added(stored.name)


def _receive_folder(scratch: str) -> Path:
    """A browser sends a folder as files, each named by its path from that folder's parent."""
    for file in request.files.getlist("folder"):
        if file.filename and (place := safe_join(scratch, file.filename)):
            with reading(file.filename):
                Path(place).parent.mkdir(parents=True, exist_ok=True)
                file.save(place)
    received = list(Path(scratch).iterdir())
    if len(received) != 1 or not received[0].is_dir():
        raise Refused("Choose one whole folder.")
    return received[0]


def _added(name: str) -> ResponseReturnValue:
    db.session.commit()
    flash(f"Added {name}.")
    return redirect(url_for(".show"), 303)
