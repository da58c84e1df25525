"""What a researcher chooses for training. The form and the command are both made from it."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from trainer.settings import GAMES, USERS, TrainSettings, usual_user

# Built-in names only: what is typed into a page never chooses the code that the server imports.
_AGENTS = dict.fromkeys(name for game in GAMES for name in game.agents if "@" not in name)
if TYPE_CHECKING:
    AgentName = str
    UserName = str
else:
    AgentName, UserName = Literal[*_AGENTS], Literal[*USERS]


class TrainingSettings(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    name: str = Field(min_length=1, max_length=120, description="What to call the run.")
    dataset: str = Field(description="Its catalog and ratings are what the agent learns.")
    agent: AgentName = Field(
        "posterior",
        description="Facetalk's own is posterior. Up to maxent-full they are the dissertation's; "
        "the rest ask yes/no questions, and always train with the yes-no user.",
    )
    language: Literal["collected", "starters", "rehearsal"] = Field(
        "collected",
        description="All real sentences on this dataset, with starter templates where there are "
        "too few; the starters alone; or the sentences of rehearsals.",
    )
    quick: bool = Field(False, description="Train briefly, for a first look.")
    user: UserName = Field(
        "impatient", description="The simulated user that the agent learns to serve."
    )
    seed: int = Field(0, ge=0, le=2**32 - 1, description="Makes the run repeatable.")

    @property
    def for_trainer(self) -> TrainSettings:
        user = USERS[self.user]
        if self.agent not in user.game.agents:
            user = usual_user(self.agent)
        return TrainSettings(agent=self.agent, user=user, seed=self.seed, quick=self.quick)

    @model_validator(mode="after")
    def _check(self) -> Self:
        game = USERS[self.user].game
        if game is not GAMES[0] and self.agent not in game.agents:  # the first is the default's
            raise ValueError(f"{self.agent} cannot talk to the {self.user} user; choose another.")
        return self
