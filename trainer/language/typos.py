"""Slips of the finger."""

import re
import string

import numpy as np

from trainer.language.turns import Turn


def mistype(turn: Turn, rate: float, rng: np.random.Generator) -> Turn:
    """`turn`, with a share of its words missing, doubling, swapping or replacing a character."""
    words = list(re.finditer(r"\S+", turn.text))
    slips = [word for word, draw in zip(words, rng.random(len(words)), strict=True) if draw < rate]
    text, spans = turn.text, turn.spans
    for word in reversed(slips):  # from the end, so that earlier places stay valid
        place = int(rng.integers(word.start(), word.end()))
        pair = text[place : min(place + 2, word.end())]
        letter = string.ascii_lowercase[rng.integers(26)]
        typed = (pair[1:], pair[0] + pair, pair[::-1], letter + pair[1:])[rng.integers(4)]
        text = text[:place] + typed + text[place + len(pair) :]
        growth = len(typed) - len(pair)
        spans = {
            facet: (start + growth * (start > place), end + growth * (end > place))
            for facet, (start, end) in spans.items()
        }
    return turn.model_copy(update={"text": text, "spans": spans}) if slips else turn
