"""Whether the words that state a value can give way to other values."""

import re
from enum import Enum, auto

from trainer.language.forms import WORDS, Form, is_measured
from trainer.language.mentions.topics import related_roots, root
from trainer.language.mentions.words import Sentence, is_content, without_marks
from trainer.language.naming import range_phrases, spoken_name
from trainer.language.positions import Position
from trainer.language.slots import Grammar, Shape, Slot
from trainer.language.templates import Template

Span = tuple[int, int]

_LABELS_TRIED = 50  # to tell whether a slot takes any of a facet's labels
# Phrases that differ from a label in their spelling or their numbers, but not in their grammar.
_LIKE_LABELS = {
    *(Form.NAME, Form.TITLE, Form.CODE, Form.COUNTRY, Form.DEFINITE, Form.AMOUNT, Form.BOUND),
    *(Form.DECADE, Form.YEAR, Form.YEARS, Form.STRETCH, Form.TIME, Form.SINCE),
}


class Reuse(Enum):
    FITS = auto()
    VOUCHED = auto()  # the grammar would not have put the label there, but a person did
    NEVER = auto()  # the sentence stays whole, and says only its own value


def value_words(
    grammar: Grammar, text: str, span: Span, values: list[str], taken: list[Span]
) -> Span:
    """The slot for a mark that is too wide or too narrow: "with Tom Hanks", "Hanks"."""
    start, end = span
    if len(values) == 1 and not is_measured(grammar.facet):
        for name in re.finditer(rf"(?<![\w-]){re.escape(values[0])}(?![\w-])", text, re.I):
            low, high = name.span()
            free = not any(low < other[1] and other[0] < high for other in taken)
            around = f"{text[start:low]} {text[high:end]}"
            if low < end and start < high and free and _is_frame(grammar, around):
                return low, high
    items = "|".join(map(re.escape, sorted({*WORDS["items"], grammar.item, "food"})))
    core = re.fullmatch(rf"(?:(?i:an?) )?(.+?)(?: (?:{items})s?)?", text[start:end], re.S)
    return (start + core.start(1), start + core.end(1)) if core else span


def _is_frame(grammar: Grammar, text: str) -> bool:
    """Would these words do beside any value of the facet?"""
    usual = related_roots(grammar.facet, "") | {*map(root, [*WORDS["items"], grammar.item, "food"])}
    return all(root(word) in usual for word in Sentence(text).words if is_content(word))


def reuse_of(grammar: Grammar, template: Template, phrase: str, values: list[str]) -> Reuse:
    """A slot is made only where a value's own name stood, or could have stood."""
    facet, slot = grammar.facet, grammar.slot(template)
    names = [spoken_name(facet, value) for value in values]
    if slot.setting.position is Position.NOWHERE:
        return Reuse.NEVER
    own = grammar.shape(names[0], names[0])
    if _words(phrase) in map(_words, [*values, *names]):
        if own.unknown and not slot.takes(own):
            return Reuse.VOUCHED
        return Reuse.FITS if slot.takes(own) or _takes_a_label(grammar, slot) else Reuse.NEVER
    said = grammar.shape(phrase, names[0])
    if facet.bounds and {*values} <= {*facet.values}:  # it can be said by its numbers too
        places = [facet.values.index(value) for value in values]
        names += range_phrases(facet, min(places), max(places))
    if not any(slot.takes(grammar.shape(name, name)) for name in names):
        return Reuse.NEVER
    return Reuse.FITS if _stood_as_a_name(slot, said) else Reuse.NEVER


def _stood_as_a_name(slot: Slot, said: Shape) -> bool:
    if said.form in _LIKE_LABELS and slot.takes(said):
        return True
    if said.form is not Form.CLAUSE:
        return slot.setting.familiar
    # Words after a clause may belong to it: "I want [to laugh] until I cry". One that is a whole
    # answer would leave no sentence behind.
    return (
        slot.setting.familiar
        and slot.setting.closed
        and slot.setting.position is not Position.ANSWER
    )


def _takes_a_label(grammar: Grammar, slot: Slot) -> bool:
    labels = grammar.facet.values[:_LABELS_TRIED]
    return any(slot.takes(grammar.shape(label, label)) for label in labels)


def _words(phrase: str) -> tuple[str, ...]:
    return without_marks(Sentence(phrase).words)
