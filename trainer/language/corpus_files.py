"""Streams a corpus to Parquet, to labelled turns, or to the dissertation's text form."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from trainer.common import storage
from trainer.common.progress import Progress, quietly
from trainer.data.dataset import Dataset
from trainer.data.ontology import Indices, Ontology
from trainer.language.corpus import Chunk, CorpusStatistics, simulate_corpus
from trainer.language.schemas import (
    CHANGE,
    DONTKNOW,
    EXCLUDE,
    INFORM,
    NOTHING,
    PLAIN,
    SchemaBatch,
    SchemaMix,
)
from trainer.language.templates import TemplateSet

SUFFIXES = {".txt": "text", ".tsv": "text", ".jsonl": "jsonl"}  # anything else is Parquet


def write_corpus(
    dataset: Dataset,
    templates: TemplateSet,
    out: Path,
    form: str | None = None,
    mix: SchemaMix | None = None,
    seed: int = 0,
    progress: Progress = quietly,
) -> dict[str, Any]:
    """Write the corpus in `form` (by default, as `out` is named) and return its statistics."""
    form = form or SUFFIXES.get(out.suffix.lower(), "parquet")
    # Readers of the dissertation's text form expect only its acts.
    acts = mix or (PLAIN if form == "text" else SchemaMix())
    statistics = CorpusStatistics()
    total = sum(map(len, dataset.pairs.values()))

    def counted() -> Iterator[Chunk]:
        for chunk in simulate_corpus(dataset, templates, acts, seed):
            statistics.add(chunk)
            yield chunk
            progress("Dialogues", (chunk.first_dialogue + len(chunk.pairs)) / total, None)

    with storage.writing_file(out) as draft:
        WRITERS[form](dataset, counted(), draft)
    return statistics.figures()


def _write_parquet(dataset: Dataset, chunks: Iterable[Chunk], path: Path) -> None:
    tables = (_turn_table(dataset, chunk) for chunk in chunks)
    first = next(tables)
    with pq.ParquetWriter(path, first.schema, compression="zstd") as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def _write_turns(dataset: Dataset, chunks: Iterable[Chunk], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for chunk in chunks:
            for batch in _turn_table(dataset, chunk).to_batches(10_000):
                for row in batch.to_pylist(maps_as_pydicts="strict"):
                    for key in ("inform", "exclude"):
                        row[key] = {f: v if len(v) > 1 else v[0] for f, v in row[key].items()}
                    row["dialogue"] = str(row["dialogue"])
                    file.write(json.dumps(row, ensure_ascii=False) + "\n")


def _write_text(dataset: Dataset, chunks: Iterable[Chunk], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for chunk in chunks:
            user, item = map(_one_field, _ids(dataset, chunk))
            rating = pa.array(np.nan_to_num(chunk.pairs.ratings, nan=1).astype(str))
            headers = _concatenate("<ID>\t", user, "\t", item, "\t", rating, "\n")
            lines = _concatenate("<Agent>\t", _one_field(chunk.agent_lines), "\t[]\n")
            opens = chunk.turns.opens
            # An opening follows its dialogue's header; a correction follows no agent line.
            before = pc.if_else(
                opens,
                headers.take(chunk.turns.dialogue),
                pc.if_else(pc.equal(chunk.agent_lines, ""), "", lines).take(chunk.agent_line),
            )
            labels = _labels(dataset.catalog.ontology, chunk.turns)
            text = _one_field(chunk.speech.text)
            file.writelines(_concatenate(before, "<User>\t", text, "\t", labels, "\n").to_pylist())


WRITERS: dict[str, Callable[[Dataset, Iterable[Chunk], Path], None]] = {
    "parquet": _write_parquet,
    "jsonl": _write_turns,
    "text": _write_text,
}


def _ids(dataset: Dataset, chunk: Chunk) -> tuple[pa.StringArray, pa.StringArray]:
    users, items = pa.array(dataset.user_ids), pa.array(dataset.catalog.ids)
    return users.take(chunk.pairs.users), items.take(chunk.pairs.items)


def _turn_table(dataset: Dataset, chunk: Chunk) -> pa.Table:
    """A row for each user turn, with the fields of a labelled turn."""
    turns, ontology = chunk.turns, dataset.catalog.ontology
    names, values = pa.array([facet.name for facet in ontology.facets]), pa.array(ontology.values)

    def facets(where: NDArray[np.bool_]) -> pa.ListArray:
        return pa.ListArray.from_arrays(_offsets(where.sum(1)), names.take(turns.facet[where]))

    def by_facet(where: NDArray[np.bool_], entries: pa.Array) -> pa.MapArray:
        keys = facets(where)
        return pa.MapArray.from_arrays(keys.offsets, keys.values, entries)

    def stated(where: NDArray[np.bool_]) -> pa.MapArray:
        first, lengths = turns.value[where], turns.last[where] - turns.value[where] + 1
        offsets = _offsets(lengths)
        run = np.repeat(first - offsets[:-1], lengths) + np.arange(offsets[-1])
        return by_facet(where, pa.ListArray.from_arrays(offsets, values.take(run)))

    user, item = _ids(dataset, chunk)
    located = chunk.speech.spans[..., 0] != NOTHING
    spans = chunk.speech.spans[located].astype(np.int32).ravel()
    return pa.table(
        {
            "dialogue": chunk.first_dialogue + turns.dialogue,
            "turn": np.arange(len(turns)) - np.flatnonzero(turns.opens)[turns.dialogue],
            "user": user.take(turns.dialogue),
            "item": item.take(turns.dialogue),
            "rating": pa.array(chunk.pairs.ratings[turns.dialogue], from_pandas=True),
            "split": pa.repeat(chunk.split.value, len(turns)),
            "agent": chunk.agent_lines.take(chunk.agent_line),
            "requested": facets((turns.facet != NOTHING) & turns.asked[:, None]),
            "text": chunk.speech.text,
            "inform": stated(np.isin(turns.act, [INFORM, CHANGE])),
            "exclude": stated(turns.act == EXCLUDE),
            "dontknow": facets(turns.act == DONTKNOW),
            "changed": facets(turns.act == CHANGE),
            "spans": by_facet(
                located, pa.ListArray.from_arrays(_offsets(np.full(located.sum(), 2)), spans)
            ),
        }
    )


def _offsets(lengths: Indices) -> NDArray[np.int32]:
    return np.concatenate([[0], lengths.cumsum()]).astype(np.int32)


def _labels(ontology: Ontology, turns: SchemaBatch) -> pa.StringArray:
    """Each turn's JSON list of `facet__value`: -1 for no view, and `!` before a refused value."""
    columns = np.stack([turns.act, turns.facet, turns.value, turns.last]).reshape(4, -1) + 1
    sizes = tuple(columns.max(axis=1) + 1)
    index, distinct = pd.factorize(np.asarray(np.ravel_multi_index(tuple(columns), sizes)))
    quoted = []
    for act, facet, value, last in np.transpose(np.unravel_index(distinct, sizes)) - 1:
        values = ["-1"] if act == DONTKNOW else ontology.values[value : last + 1]
        prefix = ontology.facets[facet].name + ("__!" if act == EXCLUDE else "__")
        labels = (json.dumps(prefix + name, ensure_ascii=False) for name in values)
        quoted.append(", ".join(labels) if facet != NOTHING else "")
    used = turns.facet != NOTHING
    places = pa.array(quoted).take(index[used.ravel()])
    joined = pc.binary_join(pa.ListArray.from_arrays(_offsets(used.sum(1)), places), ", ")
    return _concatenate("[", joined, "]")


def _concatenate(*parts: pa.StringArray | str) -> pa.StringArray:
    return pc.binary_join_element_wise(*parts, "")


def _one_field(text: pa.StringArray) -> pa.StringArray:
    """Text that cannot end its field or its line."""
    return pc.replace_substring_regex(text, r"[\t\n\r\v\f\x{85}\x{2028}\x{2029}]+", " ")
