"""What each JSON column must hold for its readers. A column that is not listed holds any object.

Every version's rows must fit, so a shape names only what has always been there. A model adds a
shape that this layer cannot import as `mapped_column(info={"shape": ...})`, and the kinds of work
add those of `task.content`.
"""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, Json
from typing_extensions import TypedDict

from trainer.core.run_record import RunRecord
from trainer.language.templates import Template
from trainer.language.turns import Act, Schema
from trainer.settings import UserSettings

Facets = dict[str, list[str]]
Spans = dict[str, tuple[int, int]]
Words = dict[str, str]


class _Schema(Schema):
    model_config = ConfigDict(extra="forbid")


class _Cue(TypedDict):
    facet: str
    lead: str
    value: str
    markable: bool


class StoredPrompt(TypedDict):
    schema: dict[str, Any]
    cues: list[_Cue]


class StoredQuestion(StoredPrompt):
    text: str


class StoredCard(TypedDict):
    title: str
    facets: Facets


class _Briefing(TypedDict):
    item: str
    practice: list[StoredQuestion]


class _Named(TypedDict):
    id: str
    title: str


class _Listed(_Named, StoredCard):
    pass


class _OfferedValue(TypedDict):
    facet: str


class _OfferedItems(TypedDict):
    items: list[_Named]


class _Understanding(TypedDict):
    values: Facets
    excluded: Facets
    dontknow: list[str]


class _Belief(TypedDict):
    values: dict[str, dict[str, float]]


class _Outlined(TypedDict):
    label: str
    kind: str


class _Figure(TypedDict):
    mean: float
    count: int


class _Figures(TypedDict):
    success_rate: float
    intervals: dict[str, Any]


class _Reply(TypedDict):
    reply: str


class _Stage(TypedDict):
    done: float


SHAPES: dict[str, Any] = {
    "arm.simulated": dict[str, _Figure],
    "campaign.briefing": _Briefing,
    "conversation.labels": Words,
    "dataset.outline": dict[str, _Outlined],
    "dialogue.items": list[_Listed],
    "dialogue.picks": list[int],
    "dialogue.ratings": dict[str, int],
    "exchange.reply": _Reply,
    "job.stages": dict[str, _Stage],
    "payment.rejection": Words,
    "run.figures": _Figures,
    "run.stored_record": RunRecord,
    "sentence.acts": Json[dict[str, Act]],  # a text column
    "sentence.flags": Words,
    "sentence.schema": _Schema,
    "sentence.spans": Spans,
    "sentence.template": Template,
    "study.questions": list[str],
    "study.rewards": Annotated[list[float], Field(min_length=1)],
    "study.stored_rules": UserSettings,
    "study_turn.belief": _Belief,
    "study_turn.chances": dict[str, float],
    "study_turn.flags": Words,
    "study_turn.heard": _Understanding,
    "study_turn.offer": _OfferedValue | _OfferedItems,
    "study_turn.understood": _Understanding,
    "submission.drafts": dict[str, Words],
    "vote.flags": Words,
    "vote.spans": Spans,
}
