"""Says values as loosely as people do, and says words that are no value at all."""

import math
import random
from collections import Counter
from functools import cache

import numpy as np

from trainer.data.ontology import Facet, Ontology
from trainer.language.mentions import Aliases, Sentence
from trainer.language.mentions.scales import Scale
from trainer.language.mentions.words import ENGLISH, EVERYDAY, dictionary, frequency, is_content
from trainer.language.naming import range_phrases
from trainer.language.turns import Turn
from trainer.language.typos import mistype


class UnsayableError(Exception):
    """The domain, or the draw, does not suit the sentence that is being written."""


class Paraphraser:
    def __init__(self, ontology: Ontology, aliases: Aliases, rng: random.Random) -> None:
        self._aliases, self._rng = aliases, rng
        self._slips = np.random.default_rng(rng.getrandbits(32))
        phrases = [*ontology.values, *(phrase for known in aliases.values() for phrase in known)]
        names = [Sentence(phrase).words for phrase in phrases]
        self._whole_names = {"".join(words) for words in names}
        # Everyday words inside names, such as "Young" and "Wood", mostly mean nothing.
        parts = {word for words in names if len(words) > 1 for word in words if is_content(word)}
        self._decoys = sorted(word for word in parts if frequency(word) > EVERYDAY + 1)

    def name(self, facet: Facet, value: str, clear: bool) -> str:
        rng, draw = self._rng, self._rng.random()
        words, aliases = value.split(), self._aliases.get((facet.name, value))
        if aliases and draw < 0.25:
            return rng.choice(aliases)
        if draw > 0.92:
            return self._slipped(value)
        if len(words) > 1 and draw > 0.68:
            part = words[-1] if draw > 0.72 else words[0]
            telling = len(part) > 2 and frequency(part.casefold()) < EVERYDAY + 1.5 + clear
            return (self._slipped(part) if rng.random() < 0.2 else part) if telling else value
        if len(words) > 1 and draw > 0.66 and len(facet.values) < 100:
            return "".join(word[0] for word in words).upper()
        if len(words) == 1 and value.isalpha() and len(value) > 4 and draw > 0.78:
            changed = [f"{value}s", f"{value}s", f"{value[:-1]}ish", f"{value[:-1]}ian", value[:-2]]
            return rng.choice(changed)
        return value

    def amount(self, facet: Facet, scale: Scale, clear: bool) -> tuple[list[str], str]:
        rng, draw, count = self._rng, self._rng.random(), len(facet.values)
        suffix = "" if clear or scale.unit else f" {facet.label}"
        if draw < 0.25:
            end, own = rng.choice(["low", "high"]), scale.dimension in ENGLISH["vague"]
            word = rng.choice(ENGLISH["vague"][scale.dimension if own else "any"][end])
            values = [facet.values[at] for at in scale.end(end)]
            return values, word if own or clear else f"{word} {facet.label}"
        first = last = rng.randrange(count)
        if draw < 0.5 or not facet.bounds:
            return [facet.values[first]], facet.values[first] + suffix
        low, high = facet.bounds[first]
        if draw < 0.56 and scale.dimension == "calendar" and (decades := _decades(low, high)):
            decade = rng.choice(decades)
            spelt = [word for word, tens in ENGLISH["decades"].items() if 1900 + tens == decade]
            return [facet.values[first]], f"the {rng.choice([f'{decade}s', *spelt])}"
        if draw < 0.65 and low is not None and high is not None:
            number = low + (high - low) * rng.choice([0, 0.2, 0.4, 0.5, 0.8])
            unit = "" if scale.dimension == "calendar" or (clear and draw < 0.57) else facet.unit
            digits = f"{number:.0f}" if high - low > 5 else f"{number:g}"
            if scale.dimension == "calendar" and clear and draw < 0.55:
                digits = digits[-2:]
            return [facet.values[first]], f"{digits} {unit}".strip() + suffix
        first, last = rng.choice([(0, last), (first, count - 1), (first, last)])
        words = rng.choice(range_phrases(facet, first, last))
        if not any(map(str.isdigit, words)):
            raise UnsayableError
        if clear and rng.random() < 0.3 and facet.unit:
            words = words.replace(f" {facet.unit}", "")
        return list(facet.values[first : last + 1]), words + suffix

    def word(self) -> str:
        pool = self._decoys if self._decoys and self._rng.random() < 0.25 else _everyday_words()
        word = self._rng.choice(pool)
        if word in self._whole_names or word.removesuffix("s") in self._whole_names:
            raise UnsayableError
        return word

    def typed(self, text: str) -> str:
        """`text` as someone might type it."""
        rng = self._rng
        text = self._mistyped(text, 0.1) if rng.random() < 0.15 else text
        if rng.random() < 0.5:
            return text.lower()
        return text[:1].upper() + text[1:] + rng.choice(["", ".", ".", "!"])

    def _slipped(self, name: str) -> str:
        return self._mistyped(name, 1 / len(name.split())) if len(name) > 3 else name

    def _mistyped(self, text: str, rate: float) -> str:
        return mistype(Turn(text=text), rate, self._slips).text


def _decades(low: float | None, high: float | None) -> range:
    """The first years of the last few decades that lie wholly in a bin of years."""
    if high is None:
        return range(0)
    earliest = high - 50 if low is None else low
    return range(10 * math.ceil(earliest / 10), int(high) - 9, 10)


@cache
def _everyday_words() -> list[str]:
    ranked = Counter(dictionary().word_frequency.dictionary).most_common(6000)
    return [word for word, _ in ranked[150:] if word.isalpha() and is_content(word)]
