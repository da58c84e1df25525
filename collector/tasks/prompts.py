"""Schemas in plain words. A task stores them, so that its page needs no dataset."""

from typing import TypedDict

from collector.database import Json
from trainer.data.ontology import YES, Facet, Ontology
from trainer.data.spec import Kind
from trainer.language.ranges import name_values
from trainer.language.turns import Act, Schema, as_list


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
    value = name_values(facet, as_list((schema.exclude | schema.inform)[facet.name]))
    if facet.kind is Kind.YES_NO:
        lead = "you want" if value == YES else "you do not want"
        return Cue(facet=facet.name, lead=lead, value=facet.label, markable=False)
    lead = {
        Act.INFORM: f"{facet.label} is",
        Act.EXCLUDE: f"{facet.label} must not be",
        Act.CHANGE: f"you changed your mind, and {facet.label} is now",
    }[act]
    return Cue(facet=facet.name, lead=lead, value=value, markable=True)
