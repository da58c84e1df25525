"""What a form says of a typed text. Flags point a researcher at it, and never reject it."""

from pydantic import BaseModel, Field

from collector.core.database import Json
from trainer import limits
from trainer.errors import reading

MAX_LENGTH = limits.SENTENCE_LENGTH
# Fast dictation reaches about 20 characters a second, and makes no keystrokes: neither is flagged.
FASTEST_WRITING = 30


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
    """Pasting a hard name is sensible, so up to `names` characters may be pasted."""
    flags = {}
    if pasted and pasted > names and 2 * pasted >= len(text):
        flags["pasted"] = (
            f"{pasted} characters pasted and {keystrokes or 0} keys pressed "
            f"for {len(text)} characters"
        )
    if len(text) > FASTEST_WRITING * seconds:
        flags["fast"] = f"{len(text)} characters in {seconds:.1f} s"
    return flags or None
