"""The templates and value phrases that one split of the language may use."""

import itertools
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from trainer.data.dataset import Split
from trainer.data.ontology import Ontology
from trainer.data.spec import Kind
from trainer.errors import InputError
from trainer.language.forms import Form
from trainer.language.joining import asks_anew, can_follow, can_lead, suits_turn
from trainer.language.naming import faithful_phrases, spoken_name
from trainer.language.positions import Position
from trainer.language.slots import Grammar, Shape
from trainer.language.starters import SPLIT_CYCLE, starter_templates
from trainer.language.templates import Template, TemplateSet, distinct
from trainer.language.turns import Act
from trainer.language.values import Spelling

ENOUGH_COLLECTED = 10  # for a facet and act; from here on, starters step aside
BOUND_WEIGHT = 5
_GUESSED_FORMS = Form.NAME, Form.TITLE, Form.CODE, Form.MODIFIER

Signature = frozenset[tuple[str, Act]]  # what a sentence does with each of its facets


class Part(NamedTuple):
    """What a sentence does with one facet, as far as that decides which templates can say it."""

    facet: str
    act: Act
    values: tuple[str, ...] = ()  # only if some template states them without a placeholder
    shape: Shape = Shape(Form.NAME)  # of the phrase for the value


class Phrasebook:
    """With a split, only that split's templates and aliases; with None, all of them."""

    def __init__(self, ontology: Ontology, collected: TemplateSet, split: Split | None) -> None:
        self.ontology = ontology
        self._spelling = Spelling(ontology)
        self._grammars = {facet.name: Grammar(facet, ontology.item) for facet in ontology.facets}
        usable = [t for t in usable_templates(ontology, collected) if self._can_be_filled(t)]
        starters = starter_templates(ontology)
        # A worker may write a starter word for word; it must not land in two splits.
        starter_splits = {_wording(template.text): home for template, home in starters}

        def in_split(text: str) -> bool:
            wording = _wording(text)
            home = SPLIT_CYCLE[zlib.crc32(wording.encode()) % len(SPLIT_CYCLE)]
            return split in (None, starter_splits.get(wording, home))

        self._totals = Counter(
            (*pair, template.carries(pair[0]))
            for template in usable
            for pair in _signature(template)
        )
        self._collected = _by_signature(t for t in usable if in_split(t.text))
        self._starters = _by_signature(t for t, home in starters if split in (None, home))
        spoken = _spoken_names(ontology)  # they stand for labels, so every split knows them
        self.aliases = {
            key: [phrase for phrase in phrases if phrase == spoken.get(key) or in_split(phrase)]
            for key, phrases in all_aliases(ontology, collected).items()
        }
        # For a facet and its values, the sentences that state them without a placeholder.
        self._whole: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
        for template in [*usable, *(template for template, _ in starters)]:
            for name in template.values:
                self._whole[name, template.carries(name)].append(template.text.casefold())
        self._slotted: dict[str, list[Template]] = defaultdict(list)
        for template in itertools.chain(*self._collected.values(), *self._starters.values()):
            for name in template.slots:
                self._slotted[name].append(template)
        self._neighbours: dict[str, set[str]] = {}
        self._fitting: dict[tuple[tuple[Part, ...], bool], _Choice] = {}
        self._phrases: dict[tuple[int, int], list[tuple[str, Shape]]] = {}

    def templates(self, parts: tuple[Part, ...], asked: bool) -> list[Template]:
        """Templates that say exactly `parts`. There is always one for a single part, or none."""
        return self._choice(parts, asked).preferring()

    def leading(self, part: Part, asked: bool) -> list[Template]:
        """Templates for the first of two parts that are said one after the other."""
        return self._choice((part,), asked).preferring(can_lead)

    def following(self, part: Part, asked: bool) -> list[Template]:
        templates = self._choice((part,), asked).preferring(can_follow)
        return [t for t in templates if not asks_anew(t, self.ontology.item)] or templates

    def phrases(self, value: int, last: int, act: Act, asked: bool) -> list[tuple[str, Part]]:
        """Ways to say a value or a run of bins, each as often as it should be drawn.

        They are those for which some template has a slot, and a value's name in any case.
        """
        name = self.ontology.facets[self.ontology.facet_of_value[value]].name
        values = self.ontology.values[value : last + 1]
        carried = values if (name, values) in self._whole else ()
        first, *rest = [
            (phrase, Part(name, act, carried, shape)) for phrase, shape in self._shaped(value, last)
        ]
        others = [(phrase, part) for phrase, part in rest if self._has_slot_for(part, asked)]
        repeats = 2 * len(others) if value == last else 1  # the name, two times in three
        return [first] * max(1, repeats) + others

    def weight(self, template: Template) -> int:
        """A sentence that is bound to one value has few occasions, so it takes more of them."""
        bound = any(self.ontology.facet(name).kind is not Kind.YES_NO for name in template.values)
        return BOUND_WEIGHT if bound else 1

    def article(self, template: Template, part: Part) -> str:
        """What the part's phrase needs before it in this template: "the ", "a " or nothing."""
        return self._grammars[part.facet].slot(template).article_for(part.shape) or ""

    def _shaped(self, value: int, last: int) -> list[tuple[str, Shape]]:
        """The value's name, and then its other phrases."""
        if (value, last) not in self._phrases:
            index = self.ontology.facet_of_value[value]
            facet, offset = self.ontology.facets[index], self.ontology.offsets[index]
            label, grammar = self.ontology.values[value], self._grammars[facet.name]
            said = faithful_phrases(facet, value - offset, last - offset) if facet.bounds else []
            if value == last:
                known = self.aliases.get((facet.name, label), [])
                aliases = [each for each in known if self._may_fill_slots(grammar, label, each)]
                said = list(dict.fromkeys([spoken_name(facet, label), *said, *aliases]))
            if facet.name not in self._neighbours:
                settings = (grammar.slot(t).setting for t in self._slotted[facet.name])
                self._neighbours[facet.name] = {word for s in settings for word in s.neighbours}
            self._phrases[value, last] = [
                (phrase, grammar.shape(phrase, said[0], self._neighbours[facet.name]))
                for phrase in said
            ]
        return self._phrases[value, last]

    def _may_fill_slots(self, grammar: Grammar, label: str, alias: str) -> bool:
        facet = grammar.facet
        if (facet.name, self._spelling.value(facet.name, alias)) in self.ontology.value_index:
            return False  # it would be heard as the value whose label it is
        # Of "Chicagoan" in "I'm a Chicagoan", all that is known is that no name could stand there.
        sentences = self._whole.get((facet.name, (label,)), [])
        return (
            alias in facet.aliases.get(label, ())
            or not any(alias.casefold() in text for text in sentences)
            or grammar.shape(alias, label).form not in _GUESSED_FORMS
        )

    def _has_slot_for(self, part: Part, asked: bool) -> bool:
        """Starters that have stepped aside do not come back for the sake of an alias."""
        choice = self._choice((part,), asked)
        templates = choice.collected + choice.starters * (not choice.enough)
        return not choice.forced and any(t.slots and can_follow(t) for t in templates)

    def _can_be_filled(self, template: Template) -> bool:
        slots = (self._grammars[name].slot(template) for name in template.slots)
        return all(slot.setting.position is not Position.NOWHERE for slot in slots)

    def _choice(self, parts: tuple[Part, ...], asked: bool) -> "_Choice":
        signature = frozenset([(part.facet, part.act) for part in parts] or [("", Act.THANKS)])
        if signature not in self._collected and signature not in self._starters:
            return _Choice([], [], False, False)
        if (parts, asked) not in self._fitting:
            opens = not asked and all(part.act is not Act.CHANGE for part in parts)
            collected, starters = (
                [
                    template
                    for template in group.get(signature, [])
                    if not parts or (asked or not template.answer_only)
                    if not parts or suits_turn(template, opens)
                    if all(self._fits(template, part) for part in parts)
                ]
                for group in (self._collected, self._starters)
            )
            forced = len(parts) == 1 and all(t.answer_only for t in starters + collected)
            if forced:
                starters += self._plainest(signature)
            counts = [
                sum(self._totals[part.facet, part.act, values] for values in {(), part.values})
                for part in parts or [Part("", Act.THANKS)]
            ]
            enough = min(counts) >= ENOUGH_COLLECTED
            self._fitting[parts, asked] = _Choice(collected, starters, enough, forced)
        return self._fitting[parts, asked]

    def _fits(self, template: Template, part: Part) -> bool:
        if part.facet in template.values:
            return template.carries(part.facet) == part.values
        grammar = self._grammars[part.facet]
        return part.act is Act.DONTKNOW or grammar.slot(template).takes(part.shape)

    def _plainest(self, signature: Signature) -> list[Template]:
        """For a name that fits nowhere: starters that only quote it, as "genre: _" does."""
        return [
            template
            for template in self._starters[signature]
            if template.slots and not template.answer_only
            if self._grammars[template.slots[0]].slot(template).setting.position is Position.VALUE
        ]


class _Choice(NamedTuple):
    """The templates that fit some parts."""

    collected: list[Template]
    starters: list[Template]
    enough: bool  # so many were collected that starters step aside
    forced: bool  # none fits, and `starters` are the least bad

    def preferring(self, suits: Callable[[Template], bool] = bool) -> list[Template]:
        collected, starters = (
            list(filter(suits, group)) for group in (self.collected, self.starters)
        )
        if collected and self.enough:
            return collected
        return collected + starters or self.collected + self.starters


def usable_templates(ontology: Ontology, collected: TemplateSet) -> list[Template]:
    """The templates that speak of this domain, each once."""
    templates: list[Template] = []
    respelt = list(map(Spelling(ontology).template, collected.templates))
    for template in respelt:
        if template.act is Act.DONTKNOW and not template.facets:  # fits any question
            templates += [
                Template(**template.model_dump() | {"facets": (facet.name,), "answer_only": True})
                for facet in ontology.facets
            ]
        elif set(template.facets) <= ontology.facet_index.keys() and all(
            (name, value) in ontology.value_index
            for name in template.values
            for value in template.carries(name)
        ):
            templates.append(template)
    named = {facet for template in respelt for facet in template.facets}
    if named and not named & ontology.facet_index.keys():
        raise InputError(
            f"the templates speak of {', '.join(sorted(named))}; the dataset has no such facet"
        )
    return [template for template in distinct(templates) if template.source == "collected"]


def all_aliases(ontology: Ontology, collected: TemplateSet) -> dict[tuple[str, str], list[str]]:
    """The dataset's aliases, the collected ones and spoken names, by facet and value."""
    aliases = {
        (facet.name, value): list(phrases)
        for facet in ontology.facets
        for value, phrases in facet.aliases.items()
    }
    for key, name in _spoken_names(ontology).items():
        aliases[key] = list(dict.fromkeys([*aliases.get(key, []), name]))
    spelling = Spelling(ontology)
    for alias in collected.aliases:
        key = spelling.facet(alias.facet), spelling.value(alias.facet, alias.value)
        if key in ontology.value_index:
            aliases[key] = list(dict.fromkeys([*aliases.get(key, []), *alias.phrases]))
    return aliases


def _spoken_names(ontology: Ontology) -> dict[tuple[str, str], str]:
    """Those that differ from their labels, other than amounts, which need no alias."""
    return {
        (facet.name, label): name
        for facet in ontology.facets
        if not facet.bounds
        for label in facet.values
        if (name := spoken_name(facet, label)) != label
    }


def _wording(text: str) -> str:
    """`text` apart from its case, its punctuation and which facets fill it."""
    return " ".join(re.findall(r"\w+", re.sub(r"<\w+>", "_", text).casefold()))


def _signature(template: Template) -> Signature:
    return frozenset(template.acts.items() or [("", Act.THANKS)])


def _by_signature(templates: Iterable[Template]) -> defaultdict[Signature, list[Template]]:
    grouped = defaultdict(list)
    for template in templates:
        grouped[_signature(template)].append(template)
    return grouped
