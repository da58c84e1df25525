"""Model-written templates for any facet, so that training needs no collection first."""

import re
import tomllib
from collections.abc import Iterator
from importlib import resources

from trainer.data.dataset import Split
from trainer.data.ontology import NO, YES, Facet, Ontology
from trainer.data.spec import Kind
from trainer.language.templates import (
    Template,
    escape,
    placeholder,
    starts_with_vowel,
    with_article,
)
from trainer.language.turns import Act

SPLIT_CYCLE = (Split.TRAIN, Split.TRAIN, Split.DEV, Split.TRAIN, Split.TEST)
_SENTENCES = tomllib.loads((resources.files(__package__) / "starters.toml").read_text("utf-8"))


def starter_templates(ontology: Ontology) -> list[tuple[Template, Split]]:
    """Every starter with its split. A sentence is in the same split for all facets."""
    starters = [
        (Template(text=text, act=Act.THANKS, source="starter"), split)
        for text, _, split in _section("thanks")
    ]
    for facet in ontology.facets:
        for section, act, values in _sections_for(facet):
            starters += [
                (
                    Template(
                        text=text,
                        act=act,
                        facets=(facet.name,),
                        source="starter",
                        values=values,
                        answer_only=answer_only,
                    ),
                    split,
                )
                for sentence, answer_only, split in _section(section)
                for text in _adapted(sentence, facet, ontology.item)
            ]
    return starters


def _sections_for(facet: Facet) -> Iterator[tuple[str, Act, dict[str, str]]]:
    yield "dontknow", Act.DONTKNOW, {}
    if facet.kind is Kind.YES_NO:
        yield "inform-yes", Act.INFORM, {facet.name: YES}
        yield "inform-no", Act.INFORM, {facet.name: NO}
        return
    yield "inform", Act.INFORM, {}
    yield "exclude", Act.EXCLUDE, {}
    yield "change", Act.CHANGE, {}
    if facet.kind is not Kind.RANGE:
        yield "inform-category", Act.INFORM, {}


def _section(name: str) -> Iterator[tuple[str, bool, Split]]:
    for role, sentences in _SENTENCES[name].items():
        for position, sentence in enumerate(sentences):
            yield sentence, role == "answers", SPLIT_CYCLE[position % len(SPLIT_CYCLE)]


def _adapted(sentence: str, facet: Facet, item: str) -> list[str]:
    words = {"item": escape(item), "label": escape(facet.label), "value": placeholder(facet.name)}
    before, noun, after = sentence.partition("{item}")
    if noun:
        sentence = with_article(before, starts_with_vowel(item)) + noun + after
    phrasings = facet.phrasings or ("whose {label} is {value}", "with {label} {value}")
    variants = dict.fromkeys(sentence.replace("{phrasing}", escape(p)) for p in phrasings)
    return [
        re.sub(r"\{(item|label|value)\}", lambda match: words[match[1]], variant)
        for variant in variants
    ]
