"""Adding datasets, looking into one, and editing its facets."""

from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, ConfigDict, Field, field_validator

from collector import library, removing
from collector.core.database import db
from collector.dashboard import upkeep
from collector.dashboard.common import audit, get_or_404, noting, saved
from collector.dashboard.uploads import Upload, given_name, receiving
from collector.library import facet_edits, naming, showing
from collector.library.facet_edits import Clash, FacetEdit
from collector.models.library import StoredDataset
from trainer.data.dataset import Dataset
from trainer.data.importing import import_source
from trainer.data.readers.movielens import read_movielens
from trainer.data.readers.table import TableOptions, read_tables
from trainer.data.spec import Kind

MOVIELENS_MIN_RATINGS = 5

blueprint = Blueprint("datasets", __name__, url_prefix="/datasets")


class TableForm(BaseModel):
    """Options of `trainer import table`."""

    model_config = ConfigDict(str_strip_whitespace=True)

    item_name: str | None = Field(None, max_length=40)
    id_column: str | None = None
    title_column: str | None = None
    user_column: str | None = None
    item_column: str | None = None
    rating_column: str | None = None
    top_rating: float | None = Field(None, gt=0, le=1e9)
    decimal: Literal[".", ","] | None = None
    min_ratings: int = Field(0, ge=0)
    kinds: dict[str, Kind] = {}

    @field_validator("kinds", mode="before")
    @classmethod
    def _from_lines(cls, text: str) -> dict[str, str]:
        pairs = (line.rpartition("=") for line in text.splitlines() if line.strip())
        return {column.strip(): kind.strip().lower() for column, _, kind in pairs}


@blueprint.get("")
def listing() -> str:
    return render_template("dashboard/datasets/listing.html", datasets=library.latest_datasets())


@blueprint.get("/new")
def new() -> str:
    return render_template("dashboard/datasets/new.html", source=request.args.get("source"))


@blueprint.post("/new/<any(tables, movielens, folder):source>")
def upload(source: str) -> ResponseReturnValue:
    if name := given_name():
        naming.checked_name(StoredDataset, name)  # before minutes of reading
    with receiving() as files:
        if source == "folder":
            return _added(library.add_dataset_folder(files.folder(), name))
        return _added(_add_tables(files) if source == "tables" else _add_movielens(files))


@blueprint.post("/sample")
def sample() -> ResponseReturnValue:
    return _added(library.add_sample_dataset())


@blueprint.get("/<int:dataset_id>")
def show(dataset_id: int) -> ResponseReturnValue:
    stored = get_or_404(StoredDataset, dataset_id)
    versions, errors = library.versions_of(stored), dict[str, str]()
    contents: dict[str, object] = {}
    with noting(errors):  # a damaged one must be shown too, or it could not be deleted
        dataset = library.open_dataset(stored)
        contents = {"about": dataset.describe(), "histograms": showing.histograms(dataset)}
    page = render_template(
        "dashboard/datasets/dataset.html",
        stored=stored,
        versions=versions,
        uses=removing.uses_of_dataset(versions),
        own_uses=removing.uses_of_dataset([stored]),
        damage=errors.get(""),
        **contents,
    )
    return page, 422 if errors else 200


@blueprint.post("/<int:dataset_id>/rename")
def rename(dataset_id: int) -> ResponseReturnValue:
    stored = get_or_404(StoredDataset, dataset_id)
    return upkeep.rename(stored, url_for(".show", dataset_id=dataset_id))


@blueprint.post("/<int:dataset_id>/delete")
def delete(dataset_id: int) -> ResponseReturnValue:
    return upkeep.delete(StoredDataset, dataset_id, removing.delete_dataset)


@blueprint.post("/<int:dataset_id>/delete-version")
def delete_version(dataset_id: int) -> ResponseReturnValue:
    only_this = partial(removing.delete_dataset, only_version=True)
    return upkeep.delete(StoredDataset, dataset_id, only_this)


@blueprint.route("/<int:dataset_id>/facets/<int:number>", methods=["GET", "POST"])
def edit(dataset_id: int, number: int) -> ResponseReturnValue:
    stored = get_or_404(StoredDataset, dataset_id)
    dataset, errors = library.open_dataset(stored), dict[str, str]()
    histogram = (showing.histograms(dataset)[number : number + 1] or abort(404))[0]
    facet, overrules = histogram.facet, request.form.get("overrules")
    if request.method == "POST":
        with noting(errors):
            try:
                return _save(stored, facet.name, overrules)
            except Clash as clash:
                overrules = clash.newest.fingerprint
                raise
    fields = FacetEdit.model_json_schema()["properties"]
    for name, value in facet_edits.unedited(dataset, facet.name):
        fields[name]["default"] = value
    numbers = showing.numbers_of(dataset, facet.name) if facet.bounds else None
    page = render_template(
        "dashboard/datasets/facet.html",
        stored=stored,
        newest=library.versions_of(stored)[0],
        overrules=overrules,
        histogram=histogram,
        quartiles=None if numbers is None else np.quantile(numbers, np.linspace(0, 1, 5)).tolist(),
        fields=fields,
        errors=errors,
    )
    return page, 422 if errors else 200


def _save(stored: StoredDataset, facet: str, overrules: str | None) -> ResponseReturnValue:
    earlier = library.versions_of(stored)[0] is not stored
    edit = FacetEdit.model_validate(request.form.to_dict())
    if revised := facet_edits.revise(stored, facet, edit, overrules):
        audit(f"Edited the facet {facet} of {stored.name}")
        flash(
            f"Saved as a new version{', with the edits made since this form too' * earlier}. "
            "Campaigns and runs keep the version that they have."
        )
    else:
        flash("That changes nothing in the newest version, so no new one was made.")
    return saved(url_for(".show", dataset_id=(revised or library.versions_of(stored)[0]).id))


def _add_tables(files: Upload) -> StoredDataset:
    items, ratings = files.required("items"), files.required("ratings")
    form = TableForm.model_validate({k: text for k, text in request.form.items() if text.strip()})
    options = TableOptions(**form.model_dump(exclude={"min_ratings"}))
    notes: list[str] = []
    source = read_tables(items, ratings, options, notes.append)
    return _add(
        import_source(source, files.scratch / "dataset", form.min_ratings), items, "\n".join(notes)
    )


def _add_movielens(files: Upload) -> StoredDataset:
    release = files.required("release")
    source = read_movielens(release, files.file("omdb"), files.file("links"))
    return _add(import_source(source, files.scratch / "dataset", MOVIELENS_MIN_RATINGS), release)


def _add(imported: Dataset, file: Path, notes: str = "") -> StoredDataset:
    if name := given_name():
        return library.add_version(imported, name, notes)
    return library.add_new_dataset(imported, file.stem, notes)


def _added(stored: StoredDataset) -> ResponseReturnValue:
    audit(f"Added {stored.described}")
    db.session.commit()
    versions = library.versions_of(stored)
    place = "the newest version of " if stored is versions[0] else "an earlier version of "
    flash(
        f"This catalog is stored as {place * (len(versions) > 1)}“{stored.name}”. "
        "Check its facets before you collect."
    )
    return redirect(url_for(".show", dataset_id=stored.id), 303)
