"""Makes a new version of a dataset with one facet edited, on top of any edits made meanwhile."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from collector import library
from collector.core.errors import Refused
from collector.library.finding import lock_library
from collector.library.showing import numbers_of
from collector.models.library import StoredDataset
from trainer.data.dataset import SPEC, Dataset, load_dataset
from trainer.data.rebinning import kept_aliases, rebinned
from trainer.data.spec import DomainSpec, FacetSpec, Kind, read_spec, write_spec
from trainer.errors import InputError, reading


class FacetEdit(BaseModel):
    """A facet as its form holds it, with one entry on each line."""

    model_config = ConfigDict(str_strip_whitespace=True)

    label: str = Field(min_length=1, max_length=80, description="What it is called in a sentence.")
    questions: str = Field(
        "", description="How the agent asks for it, one on each line. Empty gives a plain question."
    )
    phrasings: str = Field(
        "", description="How a value follows the item's name, such as: directed by {value}"
    )
    bounds: str = Field(
        "", description="The number at which each further bin starts. Empty chooses even bins."
    )
    bin_names: str = Field(
        "", description="One more than the bounds. Numbers in a name follow its bounds."
    )
    min_items: int = Field(1, ge=1, description="Values that fewer items have are dropped.")
    ask_people: bool = Field(False, description="If not, a chat understands it but never asks.")
    leave_out: bool = Field(False, description="The new version will not have this facet.")

    def changes_from(self, before: "FacetEdit") -> dict[str, object]:
        return {name: new for name, new in self if _entries(new) != _entries(getattr(before, name))}


class Clash(Refused):
    """The `newest` version has changed what an edit from an older form changes too."""

    def __init__(self, newest: StoredDataset, what_happened: str) -> None:
        super().__init__(
            f"Not saved yet: since this form's version, {what_happened}. "
            "Save again to put your edit in its place, or cancel to keep it."
        )
        self.newest = newest


@dataclass(frozen=True)
class _Version:
    stored: StoredDataset
    dataset: Dataset
    spec: DomainSpec

    @classmethod
    def of(cls, stored: StoredDataset) -> "_Version":
        dataset = library.open_dataset(stored)
        return cls(stored, dataset, read_spec(dataset.folder / SPEC))


def unedited(dataset: Dataset, facet: str) -> FacetEdit:
    spec = read_spec(dataset.folder / SPEC)
    own = spec.facets[facet]
    return FacetEdit.model_construct(  # a file's label may be longer than a form allows
        label=spec.label_of(facet),
        questions="\n".join(own.questions),
        phrasings="\n".join(own.phrasings),
        bounds="\n".join(f"{each.below:.15g}" for each in own.bins[:-1]),
        bin_names="\n".join(each.label for each in own.bins),
        min_items=own.min_items,
        ask_people=own.ask_people,
    )


def revise(
    stored: StoredDataset, facet: str, edit: FacetEdit, overrules: str | None = None
) -> StoredDataset | None:
    """Apply what `edit` changes in `stored` to the newest version. None if that changes nothing.

    Raises `Clash`, unless `overrules` is the fingerprint of the version that it would name.
    """
    shown, newest = _Version.of(stored), _Version.of(library.versions_of(stored)[0])
    changes = edit.changes_from(unedited(shown.dataset, facet))
    if not changes or (edit.leave_out and facet not in newest.spec.facets):
        return None
    if overrules != newest.stored.fingerprint and (clash := _clash(shown, newest, facet, changes)):
        raise Clash(newest.stored, clash)
    base = newest if _is_alike(shown, newest, facet) else shown
    merged = unedited(base.dataset, facet).model_copy(update=changes)
    spec, notes = _revised(newest.spec, base, facet, merged)
    if spec == newest.spec:
        return None
    with tempfile.TemporaryDirectory() as scratch:
        revised = _written(newest.dataset, spec, Path(scratch, "dataset"))
        if not (edit.leave_out or facet in revised.catalog.ontology.facet_index):
            raise Refused("No value has that many items, so none would be left.")
        lock_library(stored)
        if library.versions_of(stored)[0] is not newest.stored:  # another edit came first
            return revise(stored, facet, edit, overrules)
        return library.add_version(revised, stored.name, notes)


def _is_alike(shown: _Version, newest: _Version, facet: str) -> bool:
    now = newest.spec.facets.get(facet)
    return now is not None and now.kind is shown.spec.facets[facet].kind


def _clash(shown: _Version, newest: _Version, facet: str, changes: dict[str, object]) -> str | None:
    """What has become of the fields that `changes` sets, if that is something else."""
    if not _is_alike(shown, newest, facet):
        now = newest.spec.facets.get(facet)
        return f"this facet's kind became {now.kind}" if now else "this facet was left out"
    theirs = unedited(newest.dataset, facet).changes_from(unedited(shown.dataset, facet))
    clashes = [
        f"“{name.replace('_', ' ').capitalize()}” became “{'; '.join(_entries(value))}”"
        for name, value in theirs.items()
        if "leave_out" in changes or _entries(changes.get(name, value)) != _entries(value)
    ]
    return ", and ".join(clashes) or None


def _revised(
    spec: DomainSpec, base: _Version, facet: str, edit: FacetEdit
) -> tuple[DomainSpec, str]:
    """`spec` with the facet of `base` as edited, and a note that says what changed."""
    facets, before, label = dict(spec.facets), base.spec.facets[facet], base.spec.label_of(facet)
    if edit.leave_out:
        del facets[facet]
        if not facets:
            raise Refused("This is the only facet, and a dataset needs one.")
        return DomainSpec(item=spec.item, facets=facets), f"Left out {label}."
    with reading(label):
        facets[facet] = after = _edited(base, facet, edit)
        revised = DomainSpec(item=spec.item, facets=facets)
        if facet not in spec.facets or edit.label != label:  # an old pair need not be mended now
            revised.check_labels(facet)
    notes, kept = f"Edited {label}.", after.aliases.values()
    if lost := [name for name, said in before.aliases.items() if said not in kept]:
        notes += f" The aliases of these former bins were dropped: {', '.join(lost)}."
    return revised, notes


def _edited(base: _Version, facet: str, edit: FacetEdit) -> FacetSpec:
    spec = base.spec.facets[facet]
    changes = edit.model_dump(include={"min_items", "ask_people"}) | {
        "label": spec.label if edit.label == base.spec.label_of(facet) else edit.label,
        "questions": _entries(edit.questions),
        "phrasings": _entries(edit.phrasings),
    }
    if spec.kind is Kind.RANGE:
        bounds, names = list(map(_number, _entries(edit.bounds))), _entries(edit.bin_names)
        changes["bins"] = bins = rebinned(spec, numbers_of(base.dataset, facet), bounds, names)
        changes["aliases"] = kept_aliases(spec, bins)
    return FacetSpec.model_validate(spec.model_dump() | changes)


def _written(dataset: Dataset, spec: DomainSpec, folder: Path) -> Dataset:
    dataset.copy_to(folder)
    write_spec(spec, folder / SPEC)
    try:
        return load_dataset(folder)
    except InputError as error:
        raise Refused(str(error).removeprefix(f"{folder / SPEC}: ")) from error


def _number(line: str) -> float:
    if not re.fullmatch(r"-?[0-9]*\.?[0-9]+(e[+-]?[0-9]{1,2})?", line):
        raise ValueError(f"{line!r} is not a bound; write one number, such as 1250.5")
    return float(line)


def _entries(value: object) -> list[str]:
    """A field's lines. A browser sends other line ends than it was given."""
    text = ("yes" if value else "no") if isinstance(value, bool) else str(value)
    return list(filter(None, map(str.strip, text.splitlines())))
