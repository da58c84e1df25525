"""A simulated, labelled dialogue for each user-item pair of a dataset."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from trainer.data.dataset import Dataset, Pairs, Split
from trainer.data.ontology import Indices
from trainer.language.phrasebook import Phrasebook
from trainer.language.schemas import SchemaBatch, SchemaMix, agent_lines, sample_schemas
from trainer.language.speaker import Speaker, Speech
from trainer.language.templates import TemplateSet

CHUNK_DIALOGUES = 50_000  # bounds the memory that a corpus of any size needs


@dataclass(frozen=True)
class Chunk:
    """Some dialogues of one split."""

    split: Split
    first_dialogue: int  # the number, in the whole corpus, of the first of `pairs`
    pairs: Pairs
    turns: SchemaBatch
    speech: Speech
    agent_lines: pa.StringArray
    agent_line: Indices  # [turns]: index into `agent_lines`
    templates: frozenset[tuple[str, str]]  # source and text of those in use so far


def simulate_corpus(
    dataset: Dataset, templates: TemplateSet, mix: SchemaMix, seed: int = 0
) -> Iterator[Chunk]:
    """Each split's pairs speak through that split's templates, so that none leaks into another."""
    rng = np.random.default_rng(seed)
    catalog, done = dataset.catalog, 0
    for split, all_pairs in dataset.pairs.items():
        speaker = Speaker(Phrasebook(catalog.ontology, templates, split), rng)
        for start in range(0, len(all_pairs), CHUNK_DIALOGUES):
            pairs = all_pairs[start : start + CHUNK_DIALOGUES]
            turns = sample_schemas(catalog, pairs.items, rng, mix)
            speech = speaker.say(turns)
            lines, line = agent_lines(turns, catalog.ontology, rng)
            used = frozenset(speaker.templates_used)
            yield Chunk(split, done, pairs, turns, speech, pa.array(lines), line, used)
            done += len(pairs)
