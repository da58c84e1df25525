"""Whole cents, and the ways in which people and platforms write them."""

import math
import re

SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€"}


def parse_cents(text: str, currency: str) -> int:
    """Read "12", "$1.50" or "1,50". "1,500" could mean two things, so it is refused."""
    match = re.fullmatch(r"([$£€]?) ?([0-9]{1,6})(?:[.,]([0-9]{1,2}))? ?([$£€]?)", text.strip())
    if not match:
        raise ValueError(f"{text!r} is not an amount such as 12.50")
    if match[1] + match[4] not in ("", SYMBOLS[currency]):
        raise ValueError(f"{text!r} is not in {currency}, which is this campaign's currency")
    return int(match[2]) * 100 + int((match[3] or "").ljust(2, "0"))


def decimal_text(cents: int) -> str:
    return f"{'-' * (cents < 0)}{abs(cents) // 100}.{abs(cents) % 100:02}"


def money(cents: int, currency: str) -> str:
    return f"{'-' * (cents < 0)}{SYMBOLS[currency]}{abs(cents) // 100:,}.{abs(cents) % 100:02}"


def share(cents: int, part: int, whole: int) -> int:
    """`part` in `whole` of an amount, rounded up so that a fee is never under-reserved."""
    return -(-cents * part // whole) if part else 0


def rounded_up(cents: float) -> int:
    """Whole cents from a platform's fraction, without counting a float's error as one more."""
    return math.ceil(round(cents, 4))
