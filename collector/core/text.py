"""Typed text, made fit to store and to compare."""

import re
import unicodedata


def tidy(text: str) -> str:
    """One line, without control characters."""
    line = "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)
    return " ".join(unicodedata.normalize("NFC", line).split())


def wording(text: str) -> str:
    """`text` without its case and punctuation."""
    return " ".join(re.findall(r"\w+", text.casefold()))
