"""Flags point a researcher at an answer, with the evidence. They never reject it."""

from collector.sentences.prompts import Prompt

# Fast dictation reaches about 20 characters a second, and makes no keystrokes: neither is flagged.
FASTEST_WRITING = 30
FASTEST_VOTE_SECONDS = 1.0


def sentence_flags(
    text: str, prompt: Prompt, seconds: float, keystrokes: int | None, pasted: int | None
) -> dict[str, str] | None:
    names = sum(len(cue["value"]) for cue in prompt["cues"])
    return writing_flags(text, names, seconds, keystrokes, pasted)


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


def vote_flags(seconds: float) -> dict[str, str] | None:
    return {"fast": f"voted in {seconds:.1f} s"} if seconds < FASTEST_VOTE_SECONDS else None
