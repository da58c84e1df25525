"""Reads the sentences of a batch-results file, as MTurk's own site wrote it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from collector.core.errors import Refused
from collector.core.text import tidy
from trainer.common.documents import name_key
from trainer.data.ontology import Ontology
from trainer.data.tables import Table, read_table
from trainer.errors import InputError
from trainer.language.turns import Schema, Values

NO_PREFERENCE = ("dontknow", "dontcare")
NO_ANSWER = "{}"  # what MTurk writes for a box that was left empty
FORM_COLUMN = "Answer.taskAnswers"  # in which a crowd-form saves all its fields
_FORM_NAMES = name_key(FORM_COLUMN), name_key("taskAnswers")
_Form = dict[str, object]
_FORMS: TypeAdapter[list[_Form] | _Form] = TypeAdapter(list[_Form] | _Form)


@dataclass(frozen=True)
class Columns:
    """Where things are in the file. What is left out is found by MTurk's own column names."""

    text: str | None = None
    inform: Mapping[str, str] = field(default_factory=dict)  # facet -> the column of its value
    facet_and_value: tuple[str, str] | None = None  # where each row names its own facet
    agent: str | None = None
    worker: str = "WorkerId"


class Batch:
    platform = "mturk"  # whose workers its authors are

    def __init__(self, path: Path, columns: Columns, ontology: Ontology) -> None:
        table = read_table(path, [columns.worker, "HITId", "AssignmentId", "AssignmentStatus"])
        self.table, self._unreadable = _with_form_fields(table)
        self._layout, self._ontology = _locate(self.table, columns, ontology), ontology
        self._values, cells = _spellings(ontology), self.table.cells
        status = self.table.find("AssignmentStatus")
        kept = cells[cells[status].str.casefold() != "rejected"] if status else cells
        self.rows = dict(zip(kept.index, kept.to_dict("records"), strict=True))
        self.rejected = len(cells) - len(kept)

    def sentence(self, row: int) -> tuple[str, str, Schema]:
        """Its author, its text and what it states. Refuses a row that is of no use."""
        if row in self._unreadable:
            raise Refused(self._unreadable[row])
        cells = {str(column): cell for column, cell in self.rows[row].items()}
        worker = cells[self._layout.worker].upper()
        text = tidy(cells[self._layout.text or ""].removeprefix(NO_ANSWER))
        if not (worker and text):
            raise Refused(f"the {'sentence' if worker else 'worker id'} is empty")
        return worker, text, _schema(cells, self._layout, self._ontology, self._values)


def _with_form_fields(table: Table) -> tuple[Table, dict[int, str]]:
    """Give each field of a form that was saved as JSON an `Answer.FIELD` column of its own.

    Also says why a row's JSON cannot be read.
    """
    if not (column := table.find(FORM_COLUMN)):
        return table, {}
    forms, unreadable = {}, {}
    for number, cell in zip(table.cells.index, table.cells[column], strict=True):
        try:
            forms[number] = _text_fields(cell)
        except ValidationError:
            unreadable[number] = f"{column} does not hold a form's fields as JSON"
    if not forms:
        raise table.error(*next(iter(unreadable.items())))
    fields = pd.DataFrame(list(forms.values()), list(forms)).add_prefix("Answer.")
    others = table.cells.drop(columns=column)
    cells = others.join(fields.drop(columns=others.columns, errors="ignore")).fillna("")
    return replace(table, cells=cells), unreadable


def _text_fields(cell: str) -> dict[str, str]:
    """Tick boxes, choices and numbers hold no sentence."""
    saved = _FORMS.validate_json(cell or NO_ANSWER)
    forms = saved if isinstance(saved, list) else [saved]
    return {name: said for form in forms for name, said in form.items() if isinstance(said, str)}


def _locate(table: Table, columns: Columns, ontology: Ontology) -> Columns:
    """The same columns as the file spells them, with the defaults filled in."""

    def column(name: str) -> str:
        return table.require(name, f"Input.{name}", f"Answer.{name}")

    answers = [name for name in table.cells.columns if name_key(name).startswith("answer")]
    # Naming the form's column is as good as naming none.
    chosen = None if name_key(columns.text or "") in _FORM_NAMES else columns.text
    if not chosen and len(answers) != 1:
        found = ", ".join(answers) or "no Answer column"
        raise InputError(f"{table.path}: name the sentences' column with --text; found {found}")
    names = ", ".join(ontology.facet_index)
    if unknown := columns.inform.keys() - ontology.facet_index.keys():
        raise Refused(f"The dataset has no facet {min(unknown)!r}; it has {names}.")
    inform = {facet: column(name) for facet, name in columns.inform.items()}
    pair = columns.facet_and_value
    if not (inform or pair):
        found_by_name = {facet: table.find(f"Input.{facet}") for facet in ontology.facet_index}
        inform = {facet: name for facet, name in found_by_name.items() if name}
    if not (inform or pair):
        raise InputError(
            f"{table.path}: no Input column is named after a facet ({names}); "
            "say which is which with --inform FACET=COLUMN"
        )
    return Columns(
        text=column(chosen) if chosen else answers[0],
        inform=inform,
        facet_and_value=(column(pair[0]), column(pair[1])) if pair else None,
        agent=column(columns.agent) if columns.agent else None,
        worker=column(columns.worker),
    )


def _spellings(ontology: Ontology) -> dict[tuple[str, str], str]:
    """(facet, a way to write one of its values) -> that value. The value's own name comes first."""
    spellings = {}
    for facet in ontology.facets:
        named = [(alias, value) for value, aliases in facet.aliases.items() for alias in aliases]
        for name, value in [*named, *zip(facet.values, facet.values, strict=True)]:
            spellings[facet.name, tidy(name).casefold()] = value
    return spellings


def _schema(
    cells: Mapping[str, str],
    layout: Columns,
    ontology: Ontology,
    values: Mapping[tuple[str, str], str],
) -> Schema:
    given = {facet: cells[column] for facet, column in layout.inform.items()}
    if layout.facet_and_value:
        name, value = (cells[column] for column in layout.facet_and_value)
        facets = {
            name_key(n): facet.name for facet in ontology.facets for n in (facet.label, facet.name)
        }
        if name_key(name) not in facets:
            raise Refused(f"the dataset has no facet {name!r}")
        given[facets[name_key(name)]] = value
    inform: dict[str, Values] = {}
    dontknow = []
    for facet, cell in given.items():
        if known := values.get((facet, tidy(cell).casefold())):
            inform[facet] = known
        elif name_key(cell) in NO_PREFERENCE:
            dontknow.append(facet)
        elif cell:
            raise Refused(f"the dataset has no {facet} {cell!r}")
    if not (inform or dontknow):
        raise Refused("no facet has a value")
    agent = tidy(cells[layout.agent]) if layout.agent else ""
    requested = [*inform, *dontknow] if agent else dontknow
    return Schema(agent=agent, requested=requested, inform=inform, dontknow=dontknow)
