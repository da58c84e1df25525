"""What a researcher chooses for a study. The form and the command are both made from it."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import BaseModel, Field, model_validator

from collector.work.settings import CampaignSettings, consent_field
from trainer.settings import USERS

if TYPE_CHECKING:
    UserName = str
else:
    UserName = Literal["as-trained", *USERS]

MOST_AGENTS, MOST_QUESTIONS, LONGEST_QUESTION = 6, 5, 200

DEFAULT_QUESTIONS = """\
The assistant understood what I wrote.
Its questions were worth asking.
I would use this assistant again."""

DEFAULT_CONSENT = """\
You will chat with computer programs that make recommendations, or check what others wrote to \
them, for research on conversational recommenders.

We store your messages and choices, how long they took, how many keys you pressed and how much \
you pasted. Other participants may read your messages, programs may be trained on them, and they \
may be published without your name or ID, so leave out anything personal.

Taking part is voluntary, and you may stop at any time. To have your data erased, write to the \
contact above."""


class StudySettings(CampaignSettings):
    runs: list[str] = Field(description="The agents to compare, all trained on one dataset.")
    dialogues: int = Field(400, ge=2, le=20_000, description="For all agents together.")
    dialogues_per_worker: int = Field(
        8, ge=2, le=100, description="Shared evenly among the agents, in random order."
    )
    questionnaire: bool = Field(False, description="Ask for ratings after each dialogue.")
    questions: str = Field(
        DEFAULT_QUESTIONS, description="Statements to rate from 1 to 5, one on each line."
    )
    explore: bool = Field(
        False, description="Agents sample their actions, for off-policy estimates. They do worse."
    )
    user: UserName = Field(
        "as-trained",
        description="The simulated user that sets the rewards, targets and turn limit, and gives "
        "the simulated figures. By default, that of the first run.",
    )
    list_length: int | None = Field(
        None, ge=4, le=50, description="Items in a list. By default, as for that user."
    )
    history: int = Field(8, ge=1, le=20, description="How many of the user's items are shown.")
    simulated_dialogues: int = Field(
        2000, ge=100, le=20_000, description="For each agent's simulated figures."
    )
    lease_minutes: int = Field(
        60, ge=1, le=1440, description="A chat that is silent for this long counts as abandoned."
    )
    consent: str = consent_field(DEFAULT_CONSENT)

    @property
    def statements(self) -> list[str]:
        lines = self.questions.splitlines() if self.questionnaire else []
        return list(dict.fromkeys(filter(None, map(str.strip, lines))))

    @model_validator(mode="after")
    def _check_study(self) -> Self:
        if not 2 <= len(self.runs) <= MOST_AGENTS:
            raise ValueError(f"Choose 2 to {MOST_AGENTS} runs to compare.")
        if not len(self.runs) <= self.dialogues_per_worker <= self.dialogues:
            raise ValueError(
                "Dialogues per worker must be at least the number of runs, so that each worker "
                "meets every agent, and at most the number of dialogues."
            )
        short = all(len(statement) <= LONGEST_QUESTION for statement in self.statements)
        if self.questionnaire and not (short and 0 < len(self.statements) <= MOST_QUESTIONS):
            raise ValueError(
                f"A questionnaire has 1 to {MOST_QUESTIONS} statements, "
                f"each of up to {LONGEST_QUESTION} characters."
            )
        return self


class Design(BaseModel):
    """What the size of a study depends on."""

    baseline: float = Field(0.35, gt=0, lt=1, description="The weaker agent's success rate.")
    difference: float = Field(0.1, ge=0.001, lt=1, description="How much higher the other's is.")
    agents: int = Field(2, ge=2, le=MOST_AGENTS, description="How many are compared.")
    dialogues_per_worker: int = Field(8, ge=2, le=100, description="For all agents together.")
    power: float = Field(0.8, ge=0.5, le=0.99, description="The chance of detecting it.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.baseline + self.difference > 1:
            raise ValueError("The baseline and the difference add up to more than 1.")
        return self
