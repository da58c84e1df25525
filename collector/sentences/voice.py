"""What examples and scripted workers say: the model-written starter templates, filled in."""

import numpy as np

from trainer.data.ontology import Ontology
from trainer.language.phrasebook import Phrasebook
from trainer.language.schemas import ACTS, NOTHING, THANKS, WIDTH, SchemaBatch
from trainer.language.speaker import Speaker
from trainer.language.templates import TemplateSet
from trainer.language.turns import Schema, as_list

PACE_SECONDS = 12  # what each answer is said to have taken, or all would be flagged as fast


def starter_speaker(ontology: Ontology, rng: np.random.Generator) -> Speaker:
    """Starters only: a worker's words in gold or practice would outlive their erasure."""
    return Speaker(Phrasebook(ontology, TemplateSet(templates=()), None), rng)


class Voice:
    def __init__(self, ontology: Ontology, rng: np.random.Generator) -> None:
        self.ontology = ontology
        self._speaker = starter_speaker(ontology, rng)

    def say(self, schema: Schema) -> str:
        ontology = self.ontology
        places = np.full((4, 1, WIDTH), NOTHING)  # act, facet, first and last value
        places[0, 0, 0] = THANKS
        stated = schema.exclude | schema.inform
        for place, (name, act) in enumerate(schema.acts.items()):
            values = [ontology.value_index[name, value] for value in as_list(stated.get(name, []))]
            ends = min(values, default=NOTHING), max(values, default=NOTHING)
            places[:, 0, place] = ACTS.index(act), ontology.facet_index[name], *ends
        batch = SchemaBatch(np.zeros(1, np.int64), np.array([bool(schema.requested)]), *places)
        return self._speaker.say(batch).text[0].as_py()
