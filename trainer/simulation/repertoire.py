"""Everything that a simulated user might say, written out once."""

import numpy as np

from trainer.data.catalog import UNKNOWN, Catalog
from trainer.data.ontology import Indices
from trainer.language.phrasebook import Phrasebook
from trainer.language.schemas import DONTKNOW, INFORM, NOTHING, SchemaBatch
from trainer.language.speaker import Speaker
from trainer.language.typos import mistype
from trainer.trackers.base import Utterance

FEWEST_WORDINGS, MOST_WORDINGS = 6, 128  # of one answer; common values get more


class Repertoire:
    """Several wordings of each value and of each "don't know", as an opening and as an answer."""

    def __init__(
        self, catalog: Catalog, phrasebook: Phrasebook, typos: float, rng: np.random.Generator
    ) -> None:
        ontology = self._ontology = catalog.ontology
        frequency = np.concatenate([catalog.has.sum(axis=0), np.full(ontology.n_facets, np.inf)])
        wordings = np.clip(2 * np.sqrt(frequency), FEWEST_WORDINGS, MOST_WORDINGS).astype(np.int64)
        self._counts = np.stack([wordings, wordings])  # [unasked and asked, answers]
        self._starts = self._counts.cumsum().reshape(2, -1) - self._counts

        asked, answer = np.divmod(np.arange(self._counts.size), len(wordings))
        is_value = answer < ontology.n_values
        schemas = SchemaBatch.of_single_facets(
            act=np.where(is_value, INFORM, DONTKNOW),
            facet=np.concatenate([ontology.facet_of_value, np.arange(ontology.n_facets)])[answer],
            value=np.where(is_value, answer, NOTHING),
            asked=asked.astype(bool),
        )[np.arange(self._counts.size).repeat(self._counts.ravel())]
        turns = Speaker(phrasebook, rng).labelled_turns(schemas)
        distinct: dict[tuple[str, str, tuple[str, ...]], int] = {}
        said = (mistype(turn, typos, rng) if typos else turn for turn in turns)
        keys = ((turn.text, turn.agent, tuple(turn.requested)) for turn in said)
        self._rows = np.array([distinct.setdefault(key, len(distinct)) for key in keys])
        self.utterances = [Utterance(*key) for key in distinct]

    def draw(
        self, facets: Indices, values: Indices, asked: bool, rng: np.random.Generator
    ) -> Indices:
        """Rows of `utterances` that state `values`, or "don't know" where one is `UNKNOWN`."""
        answers = np.where(values == UNKNOWN, self._ontology.n_values + facets, values)
        wording = (rng.random(answers.shape) * self._counts[int(asked), answers]).astype(np.int64)
        return self._rows[self._starts[int(asked), answers] + wording]
