"""Where in a dialogue a sentence can come, and how two are joined into one turn."""

import re
import zlib

from trainer.language.forms import WORDS
from trainer.language.templates import Template

_GREETING = re.compile(
    r"\b(hi|hello|hey|hiya|howdy|greetings|good (morning|afternoon|evening|day))\b(?!-)", re.I
)
_REPLY = re.compile(r"\W*((yes|yeah|yep|sure|ok|okay)\b|(no|nope)[,.!])", re.I)
_OPENER = re.compile(r"\W*((and|also|but|so|oh|well|um+|hm+|actually|sorry)\b|\w+[,!.] )", re.I)
_FAREWELL = re.compile(r"\b(thanks|thank you|thx|cheers|bye|goodbye)\b", re.I)
_QUESTION = re.compile(
    r"\?\W*$|^((can|could|would|do) you|(is|are) there|(how|what) about)\b", re.I
)
_FRAGMENT = re.compile(r"^an? |^[\w' ]+: <\w+>$")  # "a movie from _", "genre: _"
_SENTENCE_BREAK = re.compile(r"\w\w[.!?] ")
_REQUEST = "something", "anything", "somewhere"


def suits_turn(template: Template, opens: bool) -> bool:
    """People greet only as they open a dialogue, and say "yes" or "okay" only after that."""
    return not (_REPLY.match(template.text) if opens else _GREETING.search(template.text))


def can_lead(template: Template) -> bool:
    """After two questions a bare "yes" could answer either, so only whole statements are joined."""
    text = template.text
    return not (template.answer_only or _FAREWELL.search(text) or _FRAGMENT.search(text))


def can_follow(template: Template) -> bool:
    text = template.text
    begins = _GREETING.search(text) or _REPLY.match(text) or _OPENER.match(text)
    return not (
        template.answer_only or begins or _SENTENCE_BREAK.search(text) or _FRAGMENT.search(text)
    )


def asks_anew(template: Template, item: str) -> bool:
    """ "I want a comedy, and find me a movie in French" sounds like a wish for two."""
    nouns = "|".join([re.escape(item), *_REQUEST, *WORDS["items"] - {"one", "show"}])
    return bool(re.search(rf"(?<!the )\b({nouns})s?\b", template.text, re.I))


def is_question(template: Template) -> bool:
    return bool(_QUESTION.search(_SENTENCE_BREAK.split(template.text)[-1]))


def leading_end(template: Template) -> str:
    """The template's last piece, ready for another sentence to follow."""
    end = template.pieces[-1].rstrip(".!?,; ")
    return f"{end}?" if is_question(template) else end.removesuffix(" please").rstrip(",")


def opening_words(template: Template) -> int:
    """A number that two sentences share if they begin alike, as no two that are joined should."""
    return zlib.crc32(" ".join(template.text.casefold().split(" ", 2)[:2]).encode())


def following_starts(template: Template, after_question: bool) -> list[str]:
    """The template's first piece, behind each of the words that may join it on."""
    if after_question:
        joiners = [" Also, ", " And "]
    elif is_question(template):
        joiners = [". Also, ", ". And "]
    else:
        joiners = [", and ", ", and ", ". Also, ", ". And ", "; "]
    start = template.pieces[0]
    if re.match(r"[A-Z][a-z]+\b(?!-[A-Z])|A ", start):  # but not "I", "TV" or "Wi-Fi"
        start = start[0].lower() + start[1:]
    return [joiner + start for joiner in joiners]
