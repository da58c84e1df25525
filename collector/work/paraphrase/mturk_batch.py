"""Brings the sentences of an old MTurk batch-results file into a campaign, to be validated.

They were paid for on MTurk, so they cost the campaign nothing. Their authors keep their worker ids,
and so cannot validate them. Importing a file twice adds nothing.
"""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import select

from collector.core.database import Json, db, lock
from collector.core.errors import Refused
from collector.core.text import tidy, wording
from collector.library import open_dataset
from collector.models.campaigns import Campaign, Kind
from collector.models.sentences import Sentence
from collector.models.tasks import Task
from collector.models.workers import PlaceState, Submission, Worker
from collector.sentences.ballots import ballot_columns, sentence_columns
from collector.sentences.checks import check_sentence
from collector.sentences.prompts import Prompt, prompt_for
from collector.tasks.submissions import find_worker
from trainer.common.documents import name_key
from trainer.data.ontology import Ontology
from trainer.data.tables import Table, read_table
from trainer.errors import InputError
from trainer.language.turns import Schema, Values

NO_PREFERENCE = ("dontknow", "dontcare")
NO_ANSWER = "{}"  # what MTurk writes for a box that was left empty
FORM_COLUMN = "Answer.taskAnswers"  # in which a crowd-form saves all its fields
_FORM_NAMES = name_key(FORM_COLUMN), name_key("taskAnswers")
_FORMS: TypeAdapter[list[Json] | Json] = TypeAdapter(list[Json] | Json)


@dataclass(frozen=True)
class Columns:
    """Where things are in the file. What is left out is found by MTurk's own column names."""

    text: str | None = None
    inform: Mapping[str, str] = field(default_factory=dict)  # facet -> the column of its value
    facet_and_value: tuple[str, str] | None = None  # where each row names its own facet
    agent: str | None = None
    worker: str = "WorkerId"


@dataclass
class Imported:
    added: int = 0
    already_there: int = 0
    rejected_on_mturk: int = 0
    unusable: dict[int, str] = field(default_factory=dict)  # row -> why


def import_batch(campaign: Campaign, path: Path, columns: Columns) -> Imported:
    if campaign.kind is not Kind.PARAPHRASE:
        raise Refused(f"Campaign {campaign.id} validates sentences; name the one that writes them.")
    ontology = open_dataset(campaign.dataset).catalog.ontology
    table = read_table(path, [columns.worker, "HITId", "AssignmentId", "AssignmentStatus"])
    table, unreadable = _with_form_fields(table)
    layout, values = _locate(table, columns, ontology), _spellings(ontology)
    status = table.find("AssignmentStatus")

    lock(campaign)
    stored = select(Worker.external_id, Sentence.wording, Sentence.schema).join(Sentence.worker)
    stored = stored.where(Sentence.campaign_id == campaign.id, Worker.platform == "mturk")
    seen = {_identity(*row) for row in db.session.execute(stored)}
    result, by_worker = Imported(), dict[str, list[tuple[Prompt, str]]]()
    for number, row in zip(table.cells.index, table.cells.to_dict("records"), strict=True):
        cells = {str(column): cell for column, cell in row.items()}
        worker = cells[layout.worker].upper()
        text = tidy(cells[layout.text or ""].removeprefix(NO_ANSWER))
        if status and cells[status].casefold() == "rejected":
            result.rejected_on_mturk += 1
            continue
        try:
            if number in unreadable:
                raise Refused(unreadable[number])
            if not (worker and text):
                raise Refused(f"the {'sentence' if worker else 'worker id'} is empty")
            prompt = prompt_for(_schema(cells, layout, ontology, values), ontology)
            check_sentence(text, prompt)
        except Refused as refusal:
            result.unusable[number] = str(refusal)
            continue
        identity = _identity(worker, wording(text), prompt["schema"])
        if identity in seen:
            result.already_there += 1
        else:
            seen.add(identity)
            by_worker.setdefault(worker, []).append((prompt, text))
            result.added += 1
    if result.unusable and not (result.added or result.already_there):
        raise table.error(*next(iter(result.unusable.items())))
    for worker, written in by_worker.items():
        _store(campaign, find_worker("mturk", worker, campaign.rehearsal), written)
    return result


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


def _identity(worker: str, words: str, schema: Json) -> str:
    return json.dumps([worker, words, schema], sort_keys=True)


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


def _store(campaign: Campaign, worker: Worker, written: list[tuple[Prompt, str]]) -> None:
    submission = Submission(
        campaign=campaign,
        worker=worker,
        practice_left=0,
        size=len(written),
        done=len(written),
        worked=len(written),
        state=PlaceState.IMPORTED,
        finished_at=time.time(),
    )
    tasks = [
        Task(campaign_id=campaign.id, content={"turns": [prompt]}, open_slots=0, step=1)
        for prompt, _ in written
    ]
    ballots = [Task(**ballot_columns(campaign, worker.id, *each)) for each in written]
    db.session.add_all([submission, *tasks, *ballots])
    db.session.flush()
    db.session.add_all(
        Sentence(
            **sentence_columns(campaign, worker.id, *each),
            task_id=task.id,
            step=0,
            submission_id=submission.id,
            ballot_id=ballot.id,
            seconds=0,  # not known for one sentence
        )
        for each, task, ballot in zip(written, tasks, ballots, strict=True)
    )
