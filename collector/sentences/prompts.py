"""Schemas in plain words. A task stores them, so that its page needs no dataset."""

from typing import TypedDict

from collector.core.database import Json
from collector.models.campaigns import Campaign
from trainer.data.ontology import YES, Facet, Ontology
from trainer.data.spec import Kind
from trainer.language.forms import Form, is_adjective, is_plural, label_form
from trainer.language.naming import name_values, remainder, spoken_name
from trainer.language.schemas import PLAIN, SchemaMix
from trainer.language.templates import starts_with_vowel
from trainer.language.turns import Act, Schema, as_list

_VERBS = {"be": ("is", "is now"), "have": ("has", "now has"), "include": ("include", "now include")}


class Cue(TypedDict):
    """One thing to say, read as `lead` and then `value`: "genre is" "Drama"."""

    facet: str
    lead: str
    value: str
    markable: bool  # some words of the sentence stand for the value


class Prompt(TypedDict):
    schema: Json
    cues: list[Cue]


class Question(Prompt):
    """A sentence to vote on."""

    text: str


def schema_mix(campaign: Campaign) -> SchemaMix:
    return PLAIN if campaign.plain_acts else SchemaMix()


def prompt_for(schema: Schema, ontology: Ontology) -> Prompt:
    cues = [_cue(ontology.facet(name), act, schema) for name, act in schema.acts.items()]
    thanks = Cue(facet="", lead="you are", value="grateful", markable=False)
    meaning = schema.model_dump(include=set(Schema.model_fields), exclude_defaults=True)
    return Prompt(schema=meaning, cues=cues or [thanks])


def spell_out(cue: Cue) -> str:
    return f"{cue['lead']} {cue['value']}"


def _cue(facet: Facet, act: Act, schema: Schema) -> Cue:
    if act is Act.DONTKNOW:
        lead = "you have no preference about"
        return Cue(facet=facet.name, lead=lead, value=facet.label, markable=False)
    values = as_list((schema.exclude | schema.inform)[facet.name])
    if facet.kind is Kind.YES_NO:
        lead = "you want" if values == [YES] else "you do not want"
        lead += " it to be" * is_adjective(facet.label.casefold())
        return Cue(facet=facet.name, lead=lead, value=facet.label, markable=False)
    subject, verb, article, value = _plainly(facet, name_values(facet, values))
    present, now = _VERBS[verb]
    lead = {
        Act.INFORM: f"{subject} {present}",
        Act.EXCLUDE: f"{subject} must not {verb}",
        Act.CHANGE: f"you changed your mind, and {subject} {now}",
    }[act]
    return Cue(facet=facet.name, lead=f"{lead} {article}".strip(), value=value, markable=True)


def _plainly(facet: Facet, label: str) -> tuple[str, str, str, str]:
    """A cue's subject, its verb, the words before its value, and the value."""
    name = spoken_name(facet, label)
    form = label_form(name, facet)
    if rest := remainder(facet, label):
        kind, excepted = rest
        other = f"{_article(excepted)} {excepted}" if form is Form.COUNTED else excepted
        name = f"{kind}, but not {other}"
    articles = {Form.COUNTED: _article(name), Form.DECADE: "in the", Form.DEFINITE: "the"}
    article = articles.get(form, "")
    if form is Form.COUNTED and any(" a {value}" in phrasing for phrasing in facet.phrasings):
        return "it", "be", article, name  # "it is an Oscar winner"
    if facet.unit in facet.label.split() and facet.unit in name.split():
        return "it", "have", article, name  # "it has 5 players"
    several = is_plural(facet.label) and not facet.bounds
    return facet.label, "include" if several else "be", article, name


def _article(noun: str) -> str:
    return "an" if starts_with_vowel(noun) else "a"
