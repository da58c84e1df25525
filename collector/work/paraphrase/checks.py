"""Immediate checks of a sentence. None asks for the literal value: "something funny" is ideal."""

from collector.core.errors import Refused
from collector.core.text import wording
from collector.sentences.prompts import Prompt, spell_out
from collector.sentences.writing import MAX_LENGTH

_CUE_FRAME = ("tell", "them", "and")  # words that the page puts around the cues


def check_sentence(text: str, prompt: Prompt) -> None:
    if not wording(text):
        raise Refused("Write a few words first.")
    if len(text) > MAX_LENGTH:
        raise Refused(f"Please keep it under {MAX_LENGTH} characters. One sentence is plenty.")
    if _unframed(text) == _unframed(" ".join(map(spell_out, prompt["cues"]))):
        raise Refused("That copies the instruction. Say it as you would in a real chat.")
    if wording(text) == wording(prompt["schema"].get("agent", "")):
        raise Refused("That is the assistant's line. Write your reply to it.")


def _unframed(text: str) -> list[str]:
    return [word for word in wording(text).split() if word not in _CUE_FRAME]
