"""What a researcher enters to launch a campaign, in the form or on the command line."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, ValidationInfo

from collector.core.errors import Refused, in_sentences
from collector.payments.amounts import parse_cents
from collector.recruiters.base import Audience


def _in_cents(text: str, plan: ValidationInfo) -> int:
    return parse_cents(text, plan.data.get("currency", "USD"))


Amount = Annotated[int, BeforeValidator(_in_cents)]  # written as "2.50", held as 250


class Plan(BaseModel):
    """The defaults are unpaid work through links."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    recruiter: Literal["link", "prolific", "mturk"] = "link"
    currency: Literal["USD", "GBP", "EUR"] = "USD"
    pay: Amount = 0
    bonus: Amount = 0
    budget: Amount = 0
    minutes: int = Field(default=10, ge=1, le=240)
    description: str = Field(default="", max_length=1800)
    review_hours: int = Field(default=0, ge=0, le=14 * 24)  # Prolific approves after 21 days
    bundles_per_worker: int = Field(default=1, ge=1, le=1000)
    audience: Audience = Audience()


def read_plan(entries: Mapping[str, Any]) -> Plan:
    """A plan from flat entries. An empty one takes its default."""
    given = {name: entry for name, entry in entries.items() if entry not in (None, "")}
    given["countries"] = given.get("countries", "").upper().replace(",", " ").split()
    try:
        return Plan.model_validate(given | {"audience": Audience.model_validate(given)})
    except ValidationError as invalid:
        raise Refused(in_sentences(invalid)) from invalid
