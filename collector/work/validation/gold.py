"""Questions with a known answer: sound, with a value swapped or dropped, or with shuffled words."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from collector.sentences.marking import names
from collector.sentences.prompts import Prompt, Question, prompt_for, spell_out
from collector.work.validation.screening import GoldKind
from trainer.data.catalog import Catalog
from trainer.data.ontology import Indices
from trainer.language.schemas import (
    EXCLUDE,
    INFORM,
    NOTHING,
    SchemaBatch,
    SchemaMix,
    sample_schemas,
)
from trainer.language.speaker import Speaker

_MIX = SchemaMix(two_facets=0.5, dontknow=0, exclude=0.2, ranges=0, change=0)
FEWEST_GARBLED_WORDS = 7  # fewer make sense in many an order


class GarbledQuestion(Question):
    garbled: Literal[True]  # its words are shuffled, so it is plainly not natural


@dataclass(frozen=True)
class Gold:
    question: Question
    complete: bool  # it says everything, correctly, and so deserves approval
    why: str


def make_gold(
    catalog: Catalog, speaker: Speaker, count: int, rng: np.random.Generator
) -> list[Gold]:
    """Up to `count` distinct questions: sound, wrong, garbled, and so on in turn."""
    batch = sample_schemas(catalog, rng.integers(catalog.n_items, size=max(count, 30)), rng, _MIX)
    has_values = np.isin(batch.act, [INFORM, EXCLUDE, NOTHING]).all(axis=1)
    batch = batch[rng.permutation(np.flatnonzero(has_values))]
    sound = speaker.labelled_turns(batch)
    swapped = speaker.labelled_turns(_with_another_first_value(batch, catalog, rng))
    dropped = speaker.labelled_turns(_without_second_facet(batch))

    can_drop = (batch.facet[:, 1] != NOTHING).any()
    made: dict[str, Gold] = {}
    for turn, swap, drop in zip(sound, swapped, dropped, strict=True):
        prompt, (first,) = prompt_for(turn, catalog.ontology), drop.acts
        rounds, place = divmod(len(made), len(GoldKind))
        gold: Gold | None
        if (kind := list(GoldKind)[place]) is GoldKind.SOUND:
            why = "A person might type it, and it says everything that was asked."
            gold = Gold(Question(**prompt, text=turn.text), True, why)
        elif kind is GoldKind.GARBLED:
            gold = _garbled(prompt, turn.text, rng)
        elif rounds % 2 and can_drop:
            gold = _dropped(prompt, drop.text, first)
        else:
            gold = _swapped(prompt, prompt_for(swap, catalog.ontology), swap.text, first)
        if gold:
            made.setdefault(gold.question["text"], gold)
        if len(made) == count:
            break
    return list(made.values()) if len(made) > 1 else []


def _garbled(prompt: Prompt, text: str, rng: np.random.Generator) -> Gold | None:
    words = text.split()
    if len(words) < FEWEST_GARBLED_WORDS:
        return None
    order = rng.permutation(len(words))
    while (np.diff(order) == 1).any():  # until no word follows the one that it did
        rng.shuffle(order)
    question = GarbledQuestion(**prompt, text=" ".join(words[at] for at in order), garbled=True)
    return Gold(question, False, "Its words are jumbled, so it does not sound natural.")


def _dropped(prompt: Prompt, text: str, kept: str) -> Gold | None:
    lost = next((cue for cue in prompt["cues"] if cue["facet"] != kept), None)
    if lost is None or names(text, lost["value"]):
        return None
    return Gold(Question(**prompt, text=text), False, f"It leaves out that {spell_out(lost)}.")


def _swapped(prompt: Prompt, other: Prompt, text: str, facet: str) -> Gold | None:
    asked, said = (next(c for c in each["cues"] if c["facet"] == facet) for each in (prompt, other))
    # Swapping "Warner Bros." for "Warner" would make an unfair question.
    alike = names(text, asked["value"]) or names(asked["value"], said["value"])
    if asked == said or (alike and asked["markable"]):
        return None
    why = f"It says that {spell_out(said)}, not that {spell_out(asked)}."
    return Gold(Question(**prompt, text=text), False, why)


def _with_another_first_value(
    batch: SchemaBatch, catalog: Catalog, rng: np.random.Generator
) -> SchemaBatch:
    offsets, facet = catalog.ontology.offsets, batch.facet[:, 0]
    start, size = offsets[facet], np.diff(offsets)[facet]
    value = batch.value.copy()
    value[:, 0] = start + (value[:, 0] - start + rng.integers(1, np.maximum(size, 2))) % size
    return replace(batch, value=value, last=value)


def _without_second_facet(batch: SchemaBatch) -> SchemaBatch:
    first: list[Indices] = [column[:, 0] for column in (batch.act, batch.facet, batch.value)]
    # As if unasked, so that a bare "yes" cannot be read as the answer to both questions.
    return SchemaBatch.of_single_facets(first[0], first[1], first[2], np.zeros(len(batch), bool))
