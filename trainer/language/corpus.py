"""A simulated, labelled dialogue for each user-item pair of a dataset."""

import string
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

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


class CorpusStatistics:
    """The figures by which the dissertation's table 3.4 describes a corpus.

    Counts both speakers. A token is a lower-cased word without punctuation at its ends.
    """

    def __init__(self) -> None:
        self._dialogues = self._utterances = self._tokens = 0
        self._users: set[int] = set()
        self._items: set[int] = set()
        self._templates: set[tuple[str, str]] = set()
        self._vocabulary: dict[str, int] = {}
        self._bigrams: set[int] = set()

    def add(self, chunk: Chunk) -> None:
        self._dialogues += len(chunk.pairs)
        self._users.update(chunk.pairs.users.tolist())
        self._items.update(chunk.pairs.items.tolist())
        self._templates |= chunk.templates
        said = pc.value_counts(chunk.speech.text)
        self._count(said.field("values"), said.field("counts").to_numpy())
        self._count(chunk.agent_lines, np.bincount(chunk.agent_line))

    def _count(self, sentences: pa.StringArray, repeats: Indices) -> None:
        self._utterances += int(repeats[pc.utf8_length(sentences).to_numpy() > 0].sum())
        split = pc.utf8_split_whitespace(pc.utf8_lower(sentences))
        words = pc.utf8_trim(split.flatten(), string.punctuation)
        real = pc.not_equal(words, "")
        sentence = pc.list_parent_indices(split).filter(real).to_numpy()
        coded = words.filter(real).dictionary_encode()
        vocabulary = self._vocabulary
        ids = [
            vocabulary.setdefault(word, len(vocabulary)) for word in coded.dictionary.to_pylist()
        ]
        tokens = np.array(ids, np.int64)[coded.indices.to_numpy()]
        self._tokens += int(repeats[sentence].sum())
        bigrams = (tokens[:-1] << 32 | tokens[1:])[sentence[:-1] == sentence[1:]]
        self._bigrams.update(pc.unique(bigrams).to_pylist())

    def figures(self) -> dict[str, Any]:
        sources = Counter(source for source, _ in self._templates)
        return {
            "dialogues": self._dialogues,
            "templates": len(self._templates),
            "collected_templates": sources["collected"],
            "users": len(self._users),
            "items": len(self._items),
            "utterances": self._utterances,
            "tokens": self._tokens,
            "utterances_per_dialogue": self._utterances / self._dialogues,
            "tokens_per_utterance": self._tokens / self._utterances,
            "unique_tokens": len(self._vocabulary),
            "unique_bigrams": len(self._bigrams),
        }
