"""A campaign's examples and practice round, made from its own dataset."""

import numpy as np

from collector.core.database import Json
from collector.sentences.prompts import Question, prompt_for
from trainer.data.catalog import Catalog
from trainer.language.schemas import SchemaMix, sample_schemas
from trainer.language.speaker import Speaker
from trainer.language.turns import Act

DIALOGUES_TO_DRAW_FROM = 60


def briefing(catalog: Catalog, speaker: Speaker, mix: SchemaMix, rng: np.random.Generator) -> Json:
    items = rng.integers(catalog.n_items, size=DIALOGUES_TO_DRAW_FROM)
    by_shape: dict[tuple[Act, ...], list[Question]] = {}
    for turn in speaker.labelled_turns(sample_schemas(catalog, items, rng, mix)):
        question = Question(**prompt_for(turn, catalog.ontology), text=turn.text)
        by_shape.setdefault(tuple(turn.acts.values()), []).append(question)
    for questions in by_shape.values():
        questions.sort(key=_teaches_little)
    one, two = (Act.INFORM,), (Act.INFORM, Act.INFORM)
    examples, practice = [one, (Act.DONTKNOW,), (Act.EXCLUDE,)], [one, two]
    return {
        "item": catalog.ontology.item,
        "examples": [by_shape[shape][0] for shape in examples if shape in by_shape],
        "practice": [by_shape[shape][:2][-1] for shape in practice if shape in by_shape],
    }


def _teaches_little(question: Question) -> tuple[bool, bool]:
    """A bare value would teach the wrong habit, and a yes or no shows no value at all."""
    return len(question["text"].split()) < 5, not all(cue["markable"] for cue in question["cues"])
