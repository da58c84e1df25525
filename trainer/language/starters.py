"""Model-written templates for any facet, so that training needs no collection first."""

import re
import tomllib
from collections.abc import Iterator
from importlib import resources

from trainer.data.dataset import Split
from trainer.data.ontology import NO, YES, Facet, Ontology
from trainer.data.spec import Kind
from trainer.language.forms import is_adjective, is_dated, is_plural
from trainer.language.templates import (
    Template,
    escape,
    placeholder,
    starts_with_vowel,
    with_article,
)
from trainer.language.turns import Act

SPLIT_CYCLE = (Split.TRAIN, Split.TRAIN, Split.DEV, Split.TRAIN, Split.TEST)
_FIELD = re.compile(r"((?:\b[Aa] )?)\{(items?|label|value|is|does|includes?)\}")
_SENTENCES = tomllib.loads((resources.files(__package__) / "starters.toml").read_text("utf-8"))


def starter_templates(ontology: Ontology) -> list[tuple[Template, Split]]:
    """Every starter with its split. A sentence is in the same split for all facets."""
    starters = [
        (Template(text=text, act=Act.THANKS, source="starter"), split)
        for text, _, split in _section("thanks")
    ]
    for facet in ontology.facets:
        words, phrasings = _words_for(facet, ontology.item), _phrasings(facet)
        for section, act, values in _sections_for(facet):
            for sentence, answer_only, split in _section(section):
                vouched = (facet.name,) if facet.phrasings and "{phrasing}" in sentence else ()
                for text in _adapted(sentence, words, phrasings):
                    template = Template(
                        text=text,
                        act=act,
                        facets=(facet.name,),
                        source="starter",
                        values=values,
                        answer_only=answer_only,
                        vouched=vouched,
                    )
                    starters.append((template, split))
    return starters


def _sections_for(facet: Facet) -> Iterator[tuple[str, Act, dict[str, str | tuple[str, ...]]]]:
    if facet.kind is Kind.YES_NO:
        quality = "-quality" * is_adjective(facet.label.casefold())
        yield f"dontknow-yes-no{quality}", Act.DONTKNOW, {}
        yield "shrugs-yes-no", Act.DONTKNOW, {}
        for value in (YES, NO):
            yield f"inform-{value}{quality}", Act.INFORM, {facet.name: value}
            yield value, Act.INFORM, {facet.name: value}
        return
    for act in (Act.DONTKNOW, Act.INFORM, Act.EXCLUDE, Act.CHANGE):
        yield act, act, {}
    # "Street" says nothing without the "parking" that all its phrasings give it.
    needs_label = all(f"{{value}} {facet.label}" in each for each in facet.phrasings or [""])
    needs_label |= facet.label.casefold().endswith((" id", "code"))
    if facet.kind is not Kind.RANGE and not needs_label:
        yield "inform-category", Act.INFORM, {}
        yield "exclude-category", Act.EXCLUDE, {}


def _section(name: str) -> Iterator[tuple[str, bool, Split]]:
    for role, sentences in _SENTENCES[name].items():
        for position, sentence in enumerate(sentences):
            yield sentence, role == "answers", SPLIT_CYCLE[position % len(SPLIT_CYCLE)]


def _adapted(sentence: str, words: dict[str, str], phrasings: list[str]) -> list[str]:
    def filled(match: re.Match[str]) -> str:
        return with_article(match[1], starts_with_vowel(words[match[2]])) + words[match[2]]

    variants = dict.fromkeys(sentence.replace("{phrasing}", escape(each)) for each in phrasings)
    return [_FIELD.sub(filled, variant) for variant in variants]


def _words_for(facet: Facet, item: str) -> dict[str, str]:
    """What stands for each of the sentences' fields."""
    plural = is_plural(facet.label)
    several = plural and not facet.bounds  # "the mechanics include", but "the votes are"
    stem = re.sub(r"(ss|x|[cs]h)$", r"\1e", re.sub(r"(?<=[^aeiou])y$", "ie", item))
    return {
        "item": escape(item),
        "items": escape(stem.removesuffix("s") + "s"),
        "label": escape(facet.label.removesuffix(" name")),
        "value": placeholder(facet.name),
        "is": "are" if plural else "is",
        "does": "do" if plural else "does",
        "includes": "include" if several else "are" if plural else "is",
        "include": "include" if several else "be",
    }


def _phrasings(facet: Facet) -> list[str]:
    """The facet's own, or else those that its label and its kind suggest."""
    if facet.phrasings:
        return [_SENTENCES["rephrased"].get(phrasing, phrasing) for phrasing in facet.phrasings]
    subject = facet.label.casefold().removesuffix(" name").removesuffix("s")
    kind = "plural" if is_plural(facet.label) else "category"
    if is_dated(facet):
        kind = "date"
    elif facet.kind is Kind.RANGE:
        kind = "count" if facet.unit and facet.unit in facet.label.split() else "range"
    by_subject = _SENTENCES["phrasings-by-label"].items()
    usual = [each for labels, listed in by_subject if subject in labels.split() for each in listed]
    return [*usual, *_SENTENCES["phrasings"][kind]]
