"""A typed text: how it was typed, the flags that this raises, and putting it to the vote."""

import sqlalchemy as sa
from pydantic import BaseModel, Field

from collector.core.database import Json, db
from collector.core.text import wording
from collector.models.campaigns import Campaign
from collector.models.sentences import Sentence
from collector.models.tasks import Task
from collector.sentences.prompts import Prompt, Question
from collector.sentences.verdicts import VOTES_TO_DECIDE
from trainer import limits
from trainer.errors import reading

MAX_LENGTH = limits.SENTENCE_LENGTH
# Fast dictation reaches about 20 characters a second, and makes no keystrokes: neither is flagged.
FASTEST_WRITING = 30
_ADD_BALLOT = sa.insert(Task).returning(Task.id)
_ADD_SENTENCE = sa.insert(Sentence).returning(Sentence.id)


class Writing(BaseModel):
    text: str = ""
    keystrokes: int | None = Field(None, ge=0, le=10**9)
    pasted: int | None = Field(None, ge=0, le=10**9)


def read_writing(form: Json) -> Writing:
    with reading("The form"):
        return Writing.model_validate({name: value for name, value in form.items() if value})


def writing_flags(
    text: str, names: int, seconds: float, keystrokes: int | None, pasted: int | None
) -> dict[str, str] | None:
    """Pasting a hard name is sensible, so up to `names` characters may be pasted.

    Flags point a researcher at an answer, with the evidence. They never reject it.
    """
    flags = {}
    if pasted and pasted > names and 2 * pasted >= len(text):
        flags["pasted"] = (
            f"{pasted} characters pasted and {keystrokes or 0} keys pressed "
            f"for {len(text)} characters"
        )
    if len(text) > FASTEST_WRITING * seconds:
        flags["fast"] = f"{len(text)} characters in {seconds:.1f} s"
    return flags or None


def add_sentence(
    campaign: Campaign, worker_id: int, prompt: Prompt, text: str, **columns: object
) -> int:
    """Store a sentence with the task in which others vote on it, and return its id.

    Without a `task_id` among its other `columns`, it stands alone as that task's.
    """
    connection = db.session.connection()
    ballot = {
        "campaign_id": campaign.validation_id,
        "content": Question(**prompt, text=text),
        "open_slots": VOTES_TO_DECIDE,
        "author_id": worker_id,
    }
    ballot_id = connection.scalar(_ADD_BALLOT, ballot)
    sentence = {
        "campaign_id": campaign.id,
        "task_id": ballot_id,
        "step": 0,
        "worker_id": worker_id,
        "ballot_id": ballot_id,
        "votes_wanted": VOTES_TO_DECIDE,
        "schema": prompt["schema"],
        "text": text,
        "wording": wording(text),
    }
    return connection.scalars(_ADD_SENTENCE, sentence | columns).one()
