"""Delexicalizes a body of sentences together, since each is evidence about the others."""

from collections.abc import Sequence
from dataclasses import dataclass

from collector.sentences.delexicalize.templates import template_from_spans
from trainer.data.ontology import Ontology
from trainer.errors import InputError
from trainer.language.mentions import Aliases, Match, Mention
from trainer.language.mentions.alignment import Alignment
from trainer.language.mentions.evidence import Labelled, Slot
from trainer.language.mentions.topics import polar_values
from trainer.language.mentions.words import is_content
from trainer.language.phrasebook import all_aliases
from trainer.language.positions import negation_before
from trainer.language.templates import Alias, Template, TemplateSet
from trainer.language.turns import Turn, as_list


@dataclass(frozen=True)
class Outcome:
    template: Template | None  # None while the sentence waits for review
    spans: dict[str, tuple[int, int]]  # the values that were located; ends are exclusive
    doubt: str = ""  # why there is no template, for the reviewer


@dataclass(frozen=True)
class Delexicalized:
    outcomes: list[Outcome]  # one for each turn
    aliases: tuple[Alias, ...]  # learned from these turns, beyond those already known


def delexicalize(
    ontology: Ontology, turns: Sequence[Turn], aliases: Sequence[Alias] = ()
) -> Delexicalized:
    """Templates for `turns`, given the ontology's aliases and these.

    Spans that a turn already has count as a person's marks: they stand, and they teach.
    """
    known: Aliases = all_aliases(ontology, TemplateSet(templates=(), aliases=tuple(aliases)))
    alignment = Alignment(ontology, turns, known)
    alignment.solve()
    outcomes = [
        _outcome(ontology, turn, labelled)
        for turn, labelled in zip(turns, alignment.turns, strict=True)
    ]
    for turn, labelled in zip(turns, alignment.turns, strict=True):
        _take_in_negations(ontology, turn, labelled)
    learned = (
        Alias(facet=facet, value=value, phrases=tuple(phrases))
        for (facet, value), phrases in alignment.aliases().items()
    )
    return Delexicalized(outcomes, tuple(learned))


def _take_in_negations(ontology: Ontology, turn: Turn, labelled: Labelled) -> None:
    """The alias in "nothing serious" is both words: "serious" alone would teach the opposite."""
    for slot in labelled.slots:
        if slot.place and not slot.mentions and ontology.facets[slot.facet].name in turn.inform:
            start = negation_before(labelled.sentence.words[: slot.place[0]])
            if start is not None:
                slot.place = start, slot.place[1]


def _outcome(ontology: Ontology, turn: Turn, labelled: Labelled) -> Outcome:
    spans = {
        ontology.facets[slot.facet].name: _characters(ontology, labelled, slot)
        for slot in labelled.slots
        if slot.place
    } | turn.spans
    if not turn.spans and (doubt := _doubt(ontology, turn, labelled, spans)):
        return Outcome(None, spans, doubt)
    try:
        return Outcome(
            template_from_spans(ontology, turn.model_copy(update={"spans": spans})), spans
        )
    except InputError as error:
        return Outcome(None, spans, str(error))


def _characters(ontology: Ontology, labelled: Labelled, slot: Slot) -> tuple[int, int]:
    """The slot's place in the text, with any marks that belong to its label: "Warner Bros."."""
    start, end = labelled.sentence.span(*slot.place or (0, 0))
    text, label = labelled.sentence.text, ontology.values[slot.values[0]].lower()
    lead = label.find(text[start:end].lower())
    if 0 <= lead <= start and text[start - lead : start - lead + len(label)].lower() == label:
        whole = text[start - lead : start] + text[end : start - lead + len(label)]
        if not any(map(str.isalnum, whole)):
            return start - lead, start - lead + len(label)
    return start, end


def _doubt(
    ontology: Ontology, turn: Turn, labelled: Labelled, spans: dict[str, tuple[int, int]]
) -> str:
    """Why the sentence should not become a template unseen, if there is a reason."""
    for name, stated in (turn.exclude | turn.inform).items():
        values = as_list(stated)
        if unknown := [value for value in values if (name, value) not in ontology.value_index]:
            return f"The dataset has no {name} “{unknown[0]}”."
        facet = ontology.facet(name)
        if name not in spans and not polar_values(facet):
            return (
                f"It is not clear which words say that the {facet.label} is {' or '.join(values)}."
            )
    frame = labelled.frame()
    for slot in labelled.slots:  # an amount that was only half understood
        start, stop = slot.place or (0, 0)
        near = [*frame[max(start - 2, 0) : start], *frame[stop : stop + 2]]
        if labelled.sentence.words[start][:1].isdigit() and any(map(str.isdigit, near)):
            return "A number would stay in the template, beside the value's own."
    for mention in labelled.mentions:
        if _stays_in_the_template(labelled, mention):
            words = labelled.sentence.written(mention.start, mention.stop)
            label = ontology.facets[mention.facet].label
            return f"“{words}” would stay in the template, but may be a value of {label}."
    return ""


def _stays_in_the_template(labelled: Labelled, mention: Mention) -> bool:
    if any(slot.place and mention.overlaps(*slot.place) for slot in labelled.slots):
        return False
    if not any(map(is_content, labelled.sentence.words[mention.start : mention.stop])):
        return False
    written = labelled.sentence.written(mention.start, mention.stop)
    if len(written) == 1 and written.islower():
        return False
    stated = any(mention in slot.mentions for slot in labelled.slots)
    if mention.match is Match.QUANTITY:
        return stated or mention.detail == "unit"
    return mention.match is Match.EXACT or (stated and mention.match is Match.INFLECTED)
