"""The template of one sentence whose values have been located."""

import itertools
from collections.abc import Iterable

from collector.sentences.delexicalize.reuse import Reuse, Span, reuse_of, value_words
from trainer.data.ontology import Ontology
from trainer.errors import InputError
from trainer.language.mentions.topics import polar_values, related_roots, roots
from trainer.language.slots import Grammar
from trainer.language.templates import Template, escape, placeholder, with_article
from trainer.language.turns import Turn, as_list


def template_from_spans(ontology: Ontology, turn: Turn) -> Template:
    """`turn` with a placeholder at each of its spans.

    A stated value without a span is carried by the whole sentence, as "sure" carries a yes. So is
    one whose words stand where no other value could: "a movie that makes me laugh".
    Raises `InputError`, in words for the person who marked it, if no template can say the turn.
    """
    stated = turn.exclude | turn.inform
    if not turn.text.strip():
        raise InputError("The sentence is empty.")
    if unknown := turn.acts.keys() - ontology.facet_index.keys():
        raise InputError(f"The dataset has no facet {min(unknown)!r}.")
    if twice := turn.inform.keys() & turn.exclude.keys() | stated.keys() & set(turn.dontknow):
        raise InputError(f"It says two things about {min(twice)}; a template can say one.")
    if strays := turn.spans.keys() - stated.keys():
        raise InputError(f"Words are marked for {min(strays)}, of which it states no value.")
    if several := [n for n in stated if n not in turn.spans and len(as_list(stated[n])) != 1]:
        raise InputError(f"Mark the words that give the {ontology.facet(several[0]).label}.")
    if polar := [name for name in turn.spans if polar_values(ontology.facet(name))]:
        raise InputError(f"Leave {polar[0]} unmarked: the whole sentence says yes or no to it.")
    grammars = {name: Grammar(ontology.facet(name), ontology.item) for name in turn.spans}
    spans = _checked(turn)
    for name, span in spans.items():
        others = [other for facet, other in spans.items() if facet != name]
        spans[name] = value_words(grammars[name], turn.text, span, as_list(stated[name]), others)
    answer_only = _needs_the_question(ontology, turn.model_copy(update={"spans": spans}))
    draft = _template(turn, spans, answer_only, ())
    reuse = {
        name: reuse_of(grammars[name], draft, turn.text[slice(*span)], as_list(stated[name]))
        for name, span in spans.items()
    }
    if all(each is Reuse.FITS for each in reuse.values()):
        return draft
    slots = {name: span for name, span in spans.items() if reuse[name] is not Reuse.NEVER}
    return _template(turn, slots, answer_only, [n for n in slots if reuse[n] is Reuse.VOUCHED])


def _checked(turn: Turn) -> dict[str, Span]:
    """The turn's spans in reading order, without the spaces that a selection takes along."""
    text, spans, done = turn.text, {}, 0
    for name, (start, end) in sorted(turn.spans.items(), key=lambda entry: entry[1]):
        if not 0 <= start < end <= len(text) or not text[start:end].strip():
            raise InputError(f"The words marked for {name} are not in the sentence.")
        if start < done:
            raise InputError(f"The words marked for {name} overlap those of another value.")
        marked = text[start:end]
        spans[name] = _, done = end - len(marked.lstrip()), start + len(marked.rstrip())
    return spans


def _template(
    turn: Turn, slots: dict[str, Span], answer_only: bool, vouched: Iterable[str]
) -> Template:
    text, pieces, done = turn.text, [], 0
    for name, (start, end) in slots.items():
        # Filling chooses between "a" and "an" again, so both are kept as one.
        pieces += [escape(with_article(text[done:start], vowel=False)), placeholder(name)]
        done = end
    carried = {
        n: as_list(said) for n, said in (turn.exclude | turn.inform).items() if n not in slots
    }
    return Template(
        text="".join([*pieces, escape(text[done:])]).strip(),
        act=turn.act,
        facets=tuple(turn.acts),
        values={name: said[0] if len(said) == 1 else tuple(said) for name, said in carried.items()},
        other_acts={name: act for name, act in turn.acts.items() if act is not turn.act},
        answer_only=answer_only,
        vouched=tuple(vouched),
    )


def _needs_the_question(ontology: Ontology, turn: Turn) -> bool:
    """Would the sentence leave it open which facet is meant, had the agent not asked?"""
    ends = [0, *itertools.chain(*sorted(turn.spans.values())), len(turn.text)]
    said = roots(" ".join(turn.text[a:b] for a, b in zip(ends[::2], ends[1::2], strict=True)))
    for name in turn.acts:
        if name in turn.requested:
            telling = related_roots(ontology.facet(name), ontology.item)
            if name in turn.spans:
                telling |= roots(ontology.item)  # "a <GENRE> movie" can open a dialogue
            if not said & telling:
                return True
    return False
