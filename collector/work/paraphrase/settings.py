"""What a researcher chooses for a collection. The form and the command are both made from it."""

from typing import Literal

from pydantic import Field

from collector.work.settings import CampaignSettings


class CollectionSettings(CampaignSettings):
    dataset: str = Field(description="Its facets are what workers write about.")
    dialogues: int = Field(
        100, ge=1, le=200_000, description="How many to have written. Each is about six sentences."
    )
    aim: Literal["coverage", "uniform"] = Field(
        "coverage", description="Ask for what is missing, or sample as the dissertation does."
    )
    plain_acts: bool = Field(False, description="Leave out exclusions, ranges and changes of mind.")
    dialogues_per_bundle: int = Field(4, ge=1, le=1000, description="What one writer is given.")
