"""Immediate checks of a sentence. None asks for the literal value: "something funny" is ideal."""

import re

from collector.core.errors import Refused
from collector.core.text import wording
from collector.sentences.prompts import Prompt, spell_out
from trainer import limits
from trainer.language.mentions.words import FUNCTION_WORDS

MAX_LENGTH = limits.SENTENCE_LENGTH
_CUE_FRAME = ("tell", "them", "and")  # words that the page puts around the cues
UNSPACED = re.compile("[\u2e80-\ua4cf]")  # a character of a script that has no spaces
# A word with what an apostrophe or a point joins to it ("I'd", "e.g", "4.5"), or a run of one sign
# ("$$"). Scripts without spaces go by character.
_LETTER = rf"(?:(?!{UNSPACED.pattern})\w)"
_WHOLE_WORD = re.compile(rf"{_LETTER}+(?:(?:['’.]|(?<=\d),(?=\d)){_LETTER}+)*|(\S)\1*")


def names(text: str, value: str) -> bool:
    """Whether `value` stands in `text` as whole words: War is not in "award", nor US in "us"."""
    if not (value.isupper() and value.casefold() in FUNCTION_WORDS):
        text, value = text.casefold(), value.casefold()
    return _spaced(value) in _spaced(text)


def _spaced(text: str) -> str:
    return f" {' '.join(word[0] for word in _WHOLE_WORD.finditer(text))} "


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
