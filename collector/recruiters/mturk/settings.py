"""What a researcher chooses for HITs: the money, and who may take them."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from collector.recruiters.base import RecruiterSettings


def _split(typed: object) -> object:
    return typed.upper().replace(",", " ").split() if isinstance(typed, str) else typed


def _country_codes(codes: tuple[str, ...]) -> tuple[str, ...]:
    for code in codes:
        if not re.fullmatch(r"[A-Z]{2}", code):
            raise ValueError(f"must be two-letter codes such as US or CA, and {code!r} is not one")
    return codes


Countries = Annotated[
    tuple[str, ...], Field(max_length=30), BeforeValidator(_split), AfterValidator(_country_codes)
]


class MTurkSettings(RecruiterSettings):
    live: bool = Field(False, description="Use real money instead of the sandbox")
    countries: Countries = Field(
        (),
        title="Countries",
        description="Where workers may live, such as US,CA. By default, anywhere.",
    )
    min_approval_percent: int = Field(
        0,
        ge=0,
        le=100,
        title="Approval rate",
        description="The least percentage of a worker's HITs that were approved.",
    )
    min_approved: int = Field(
        0,
        ge=0,
        le=1_000_000,
        title="Approved HITs",
        description="The fewest HITs that a worker has had approved.",
    )
    masters: bool = Field(False, description="Masters only, for a further 5%")
