"""Questions with a known answer: half are sound, and half have a value swapped or dropped."""

from dataclasses import dataclass, replace

import numpy as np

from collector.tasks.prompts import Prompt, Question, prompt_for, spell_out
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
from trainer.language.turns import Turn

_MIX = SchemaMix(two_facets=0.5, dontknow=0, exclude=0.2, ranges=0, change=0)


@dataclass(frozen=True)
class Gold:
    question: Question
    complete: bool  # the right answer to "does it state every value?"
    why: str


def make_gold(
    catalog: Catalog, speaker: Speaker, count: int, rng: np.random.Generator
) -> list[Gold]:
    """Up to `count` distinct questions, in the order sound, swapped, sound, dropped, and again."""
    batch = sample_schemas(catalog, rng.integers(catalog.n_items, size=count), rng, _MIX)
    has_values = np.isin(batch.act, [INFORM, EXCLUDE, NOTHING]).all(axis=1)
    batch = batch[rng.permutation(np.flatnonzero(has_values))[: 2 * count]]
    sound = speaker.labelled_turns(batch)
    swapped = speaker.labelled_turns(_with_another_first_value(batch, catalog, rng))
    dropped = speaker.labelled_turns(_without_second_facet(batch))

    can_drop = (batch.facet[:, 1] != NOTHING).any()
    made: dict[str, Gold] = {}
    for turn, swap, drop in zip(sound, swapped, dropped, strict=True):
        prompt, (first,) = prompt_for(turn, catalog.ontology), drop.acts
        if len(made) % 2 == 0:
            text, why = turn.text, "It says everything that was asked."
        elif len(made) % 4 == 3 and can_drop:
            if len(turn.acts) == 1:
                continue
            (second,) = turn.acts.keys() - {first}
            text, why = drop.text, f"It leaves out that {_says(prompt, second)}."
        elif _plainly_differ(turn, swap, first):
            said = _says(prompt_for(swap, catalog.ontology), first)
            text, why = swap.text, f"It says that {said}, not that {_says(prompt, first)}."
        else:
            continue
        made.setdefault(text, Gold(Question(**prompt, text=text), len(made) % 2 == 0, why))
    return list(made.values())[: min(count, len(made) // 2 * 2)]


def _says(prompt: Prompt, facet: str) -> str:
    return next(spell_out(cue) for cue in prompt["cues"] if cue["facet"] == facet)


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


def _plainly_differ(turn: Turn, swap: Turn, facet: str) -> bool:
    """Swapping "Warner Bros." for "Warner" would make an unfair question."""
    true, false = (str((each.exclude | each.inform)[facet]).casefold() for each in (turn, swap))
    return true not in false and false not in true
