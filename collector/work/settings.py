"""What a researcher chooses for a campaign of any kind."""

from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)


def _one_line(text: str) -> str:
    if "\0" in text:  # PostgreSQL cannot store it
        raise ValueError("cannot contain a null character")
    return " ".join(text.split())


Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=120),
    AfterValidator(_one_line),
]

DEFAULT_CONSENT = """\
You will write or check short sentences for research on conversational recommenders.

We store your answers, how long they took, how many keys you pressed and how much you pasted. \
Other participants may read what you write, and it may be published without your name or ID, so \
leave out anything personal.

Taking part is voluntary, and you may stop at any time. To have your data erased, write to the \
contact above."""


def consent_field(default: str) -> str:
    return Field(default, min_length=1, max_length=20_000, description="What workers agree to.")


class CampaignSettings(BaseModel):
    """What a collection and a study share, their validation included."""

    model_config = ConfigDict(str_strip_whitespace=True)

    name: Name = Field(description="Workers see it as the title.")
    contact: str = Field(
        min_length=1, max_length=200, description="Whom workers can write to with a question."
    )
    rehearsal: bool = Field(
        False, description="Try things out. Its data stays apart from real data."
    )
    rule: Literal["two-votes", "weighted"] = Field(
        "two-votes", description="Two votes alike decide, or votes count by their workers' record."
    )
    votes_per_bundle: int = Field(
        40, ge=1, le=5000, description="What one validator is given, gold questions included."
    )
    gold_per_bundle: int = Field(6, ge=0, description="Questions whose answer is known.")
    lease_minutes: int = Field(
        15, ge=1, le=1440, description="A task left unanswered this long returns to the pool."
    )
    seed: int | None = Field(None, ge=0, description="Makes the tasks repeatable.")
    consent: str = consent_field(DEFAULT_CONSENT)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if 2 * self.gold_per_bundle > self.votes_per_bundle:
            raise ValueError("gold questions may be at most half of a validator's bundle")
        return self
