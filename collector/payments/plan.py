"""What a researcher enters to launch a campaign, in the form or on the command line."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    ValidationInfo,
)

from collector.core.amounts import parse_cents
from collector.core.errors import Refused, in_sentences
from collector.recruiters.registry import DEFAULT_RECRUITER, RECRUITERS, read_settings


def _in_cents(text: str, plan: ValidationInfo) -> int:
    return parse_cents(text, plan.data.get("currency", "USD"))


def _registered(name: str) -> str:
    if name not in RECRUITERS:
        *others, last = map(repr, RECRUITERS)
        raise ValueError(f"must be {', '.join(others)} or {last}")
    return name


Amount = Annotated[int, BeforeValidator(_in_cents)]  # written as "2.50", held as 250


class Plan(BaseModel):
    """The defaults are unpaid work through links."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    recruiter: Annotated[str, AfterValidator(_registered)] = DEFAULT_RECRUITER
    currency: Literal["USD", "GBP", "EUR"] = "USD"
    pay: Amount = 0
    bonus: Amount = 0
    budget: Amount = 0
    minutes: int = Field(default=10, ge=1, le=240)
    description: str = Field(default="", max_length=1800)
    review_hours: int = Field(default=0, ge=0, le=14 * 24)  # Prolific approves after 21 days
    bundles_per_worker: int = Field(default=1, ge=1, le=1000)
    audience: dict[str, JsonValue] = read_settings({})


def read_plan(entries: Mapping[str, Any]) -> Plan:
    """A plan from flat entries. An empty one takes its default."""
    given = {name: entry for name, entry in entries.items() if entry not in (None, "")}
    try:
        return Plan.model_validate(given | {"audience": read_settings(given)})
    except ValidationError as invalid:
        raise Refused(in_sentences(invalid)) from invalid
