"""Which phrases fit which slots."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from trainer.data.ontology import Facet
from trainer.language.forms import GRAMMAR, Form, alias_form, label_form
from trainer.language.positions import OTHER_SLOT, Position, Setting, SettingReader
from trainer.language.templates import Template
from trainer.language.turns import Act

# For each position, the forms that it takes and the article that each then needs.
_TAKES = {
    position: {
        Form(form): article and f"{article} "
        for article, _, form in (
            each.rpartition("+") for each in GRAMMAR["takes"][position].split()
        )
    }
    for position in Position
}


class Shape(NamedTuple):
    """All that decides where a phrase fits."""

    form: Form
    is_name: bool = True  # it names the value as its label does: "Ireland", but not "Irish"
    unknown: bool = False  # a label whose form is only a guess
    repeats: frozenset[str] = frozenset()  # roots that it shares with the words around slots


class Slot(NamedTuple):
    setting: Setting
    vouched: bool  # a person has put one of the facet's labels here

    def article_for(self, shape: Shape) -> str | None:
        """The article, if any, with which such a phrase fits. None if it does not."""
        position = self.setting.position
        needs_name = position in (Position.VALUE, Position.BEFORE_LABEL)
        if shape.repeats & self.setting.neighbours or (needs_name and not shape.is_name):
            return None
        return _TAKES[position].get(shape.form, "" if self.vouched and shape.unknown else None)

    def takes(self, shape: Shape) -> bool:
        return self.article_for(shape) is not None


class Grammar:
    """How one facet's values go into sentences."""

    def __init__(self, facet: Facet, item: str) -> None:
        self.facet, self.item = facet, item.casefold().rpartition(" ")[2]
        self._reader = SettingReader(facet, self.item)
        self._slots: dict[tuple[str, Act, bool], Slot] = {}

    def shape(self, phrase: str, label: str, neighbours: Iterable[str] = ()) -> Shape:
        """Of a `phrase` for the value `label`, among slots that have these `neighbours`."""
        own = label_form(label, self.facet)
        form = own if phrase == label else alias_form(phrase, label, self.facet, self.item)
        describes = form in (Form.ADJECTIVE, Form.MODIFIER, Form.PLURAL, Form.KINDS)
        said = phrase.casefold()
        repeats = frozenset(
            word
            for word in neighbours
            if word in said and re.search(rf"{re.escape(word)}\w{{0,3}}\b", said)
        )
        unknown = phrase == label and form in (Form.NAME, Form.NOUN, Form.TITLE, Form.CODE)
        return Shape(form, form is own or not describes, unknown, repeats)

    def slot(self, template: Template) -> Slot:
        name = self.facet.name
        key = _, act, vouched = template.text, template.acts[name], name in template.vouched
        if key not in self._slots:
            at = template.slots.index(name) + 1
            before, after = (
                f" {OTHER_SLOT} ".join(pieces)
                for pieces in (template.pieces[:at], template.pieces[at:])
            )
            self._slots[key] = Slot(self._reader.read(before, after, act), vouched)
        return self._slots[key]
