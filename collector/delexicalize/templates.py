"""The template of one sentence whose values have been located."""

import itertools

from trainer.data.ontology import Ontology
from trainer.errors import InputError
from trainer.language.mentions.topics import polar_values, related_roots, roots
from trainer.language.templates import Template, escape, placeholder, with_article
from trainer.language.turns import Turn, as_list


def template_from_spans(ontology: Ontology, turn: Turn) -> Template:
    """`turn` with a placeholder at each of its spans.

    A stated value without a span is carried by the whole sentence, as "sure" carries a yes.
    Raises `InputError`, in words for the person who marked it, if no template can say the turn.
    """
    acts, stated = turn.acts, turn.exclude | turn.inform
    if not turn.text.strip():
        raise InputError("The sentence is empty.")
    if unknown := acts.keys() - ontology.facet_index.keys():
        raise InputError(f"The dataset has no facet {min(unknown)!r}.")
    if twice := turn.inform.keys() & turn.exclude.keys() | stated.keys() & set(turn.dontknow):
        raise InputError(f"It says two things about {min(twice)}; a template can say one.")
    if strays := turn.spans.keys() - stated.keys():
        raise InputError(f"Words are marked for {min(strays)}, of which it states no value.")
    carried = {name: as_list(stated[name]) for name in stated if name not in turn.spans}
    if several := [name for name, values in carried.items() if len(values) != 1]:
        raise InputError(f"Mark the words that give the {ontology.facet(several[0]).label}.")
    if polar := [name for name in turn.spans if polar_values(ontology.facet(name))]:
        raise InputError(f"Leave {polar[0]} unmarked: the whole sentence says yes or no to it.")
    return Template(
        text=_with_placeholders(turn),
        act=turn.act,
        facets=tuple(acts),
        values={name: values[0] for name, values in carried.items()},
        other_acts={name: act for name, act in acts.items() if act is not turn.act},
        answer_only=_needs_the_question(ontology, turn),
    )


def _with_placeholders(turn: Turn) -> str:
    text, pieces, done = turn.text, [], 0
    for name, (start, end) in sorted(turn.spans.items(), key=lambda entry: entry[1]):
        if not 0 <= start < end <= len(text) or not text[start:end].strip():
            raise InputError(f"The words marked for {name} are not in the sentence.")
        if start < done:
            raise InputError(f"The words marked for {name} overlap those of another value.")
        marked = text[start:end]  # a selection often takes a space along
        start, end = end - len(marked.lstrip()), start + len(marked.rstrip())
        # Filling chooses between "a" and "an" again, so both are kept as one.
        pieces += [escape(with_article(text[done:start], vowel=False)), placeholder(name)]
        done = end
    return "".join([*pieces, escape(text[done:])]).strip()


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
