"""What a researcher chooses for training. The form and the command are both made from it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from trainer.settings import USERS, TrainSettings


class TrainingSettings(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    name: str = Field(min_length=1, max_length=120, description="What to call the run.")
    dataset: str = Field(description="Its catalog and ratings are what the agent learns.")
    agent: Literal["posterior", "pa", "npa", "crm", "maxent", "maxent-full"] = Field(
        "posterior", description="Facetalk's own is posterior; the rest are the dissertation's."
    )
    language: Literal["collected", "starters", "rehearsal"] = Field(
        "collected",
        description="All real sentences on this dataset, with starter templates where there are "
        "too few; the starters alone; or the sentences of rehearsals.",
    )
    quick: bool = Field(False, description="Train briefly, for a first look.")
    user: Literal["impatient", "patient", "forgetful"] = Field(
        "impatient", description="The simulated user that the agent learns to serve."
    )
    seed: int = Field(0, ge=0, le=2**32 - 1, description="Makes the run repeatable.")

    @property
    def for_trainer(self) -> TrainSettings:
        return TrainSettings(
            agent=self.agent, user=USERS[self.user], seed=self.seed, quick=self.quick
        )
