"""How varied collected sentences are: in their words, and among those that mean the same."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import regex
from rapidfuzz.distance import LCSseq
from sacrebleu.metrics.bleu import BLEU

from trainer.language.turns import Act, Turn, as_list

LONGEST_GRAM = 3
RIVALS = 3  # paraphrases that a sentence is compared with, one at a time
MOST_COMPARED = 500  # sentences of one schema
OVERLAPS = ("bleu", "rouge_1", "rouge_2", "rouge_l")

_WORDS = regex.compile(r"\w+(?:['’]\w+)*")  # `re` would split a word at a combining mark
_BLEU = BLEU(tokenize="none", effective_order=True)


@dataclass(frozen=True)
class Paraphrases:
    schema: str
    sentences: int
    wordings: int  # different ones
    commonest: str
    overlap: dict[str, float]  # the mean between two of them: 0 for no word in common, 1 if equal


@dataclass(frozen=True)
class Variety:
    sentences: int
    words: int
    distinct: dict[str, float | None]  # n -> different n-grams over all n-grams; None if none
    paraphrases: int  # sentences that share their schema with another
    overlap: dict[str, float]  # the mean over those; empty if there is none
    schemas: list[Paraphrases]  # the most written first


def variety(turns: Iterable[Turn], seed: int = 0) -> Variety:
    sentences, groups = [], defaultdict(list)
    for turn in turns:
        if words := _WORDS.findall(turn.text.casefold()):
            sentences.append(words)
            if turn.acts:
                groups[_schema(turn)].append(_masked(turn))
    rng = random.Random(seed)
    schemas = [
        _compare(schema, texts, rng)
        for schema, texts in sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
        if len(texts) > 1
    ]
    compared = sum(each.sentences for each in schemas)
    return Variety(
        sentences=len(sentences),
        words=sum(map(len, sentences)),
        distinct={str(n): _distinct(sentences, n) for n in range(1, LONGEST_GRAM + 1)},
        paraphrases=compared,
        overlap={
            name: sum(each.overlap[name] * each.sentences for each in schemas) / compared
            for name in OVERLAPS
            if compared
        },
        schemas=schemas,
    )


def _grams(words: Sequence[str], n: int) -> list[tuple[str, ...]]:
    return [tuple(words[end - n : end]) for end in range(n, len(words) + 1)]


def _distinct(sentences: Sequence[Sequence[str]], n: int) -> float | None:
    grams = [gram for words in sentences for gram in _grams(words, n)]
    return len(set(grams)) / len(grams) if grams else None


def _schema(turn: Turn) -> str:
    """A value whose words are marked is left open, since those words are masked."""

    def part(facet: str, act: Act) -> str:
        if act is Act.DONTKNOW or facet in turn.spans:
            return f"{act}({facet})"
        return f"{act}({facet}={' or '.join(as_list((turn.exclude | turn.inform)[facet]))})"

    parts = ", ".join(part(facet, act) for facet, act in sorted(turn.acts.items()))
    return parts + (", when asked" if set(turn.requested) & set(turn.acts) else "")


def _masked(turn: Turn) -> str:
    words, done = [], 0
    for facet, (start, end) in sorted(turn.spans.items(), key=lambda marked: marked[1]):
        words += [
            *_WORDS.findall(turn.text[done:start].casefold()),
            f"<{'_'.join(facet.split())}>",
        ]
        done = max(done, end)
    return " ".join([*words, *_WORDS.findall(turn.text[done:].casefold())])


def _compare(schema: str, texts: list[str], rng: random.Random) -> Paraphrases:
    """Against all others at once, as in self-BLEU, overlap would grow with their number."""
    circle = rng.sample(texts, min(len(texts), MOST_COMPARED))
    overlaps = [
        _overlap(text, circle[place - step])
        for place, text in enumerate(circle)
        for step in range(1, min(RIVALS + 1, len(circle)))
    ]
    counts = Counter(texts)
    means = dict(zip(OVERLAPS, np.mean(overlaps, axis=0).tolist(), strict=True))
    return Paraphrases(schema, len(texts), len(counts), counts.most_common(1)[0][0], means)


@lru_cache(maxsize=10_000)
def _overlap(text: str, other: str) -> tuple[float, ...]:
    if text == other:  # ROUGE-2 would give 0 to a single word and its copy
        return (1.0,) * len(OVERLAPS)
    a, b = text.split(), other.split()
    unigrams, bigrams = (Counter(_grams(a, n)) & Counter(_grams(b, n)) for n in (1, 2))
    bleu, words = _BLEU.sentence_score(text, [other]).score / 100, len(a) + len(b)
    # Each ROUGE is an F-measure: twice what is shared, over the two lengths.
    rouge_1, rouge_2 = 2 * unigrams.total() / words, 2 * bigrams.total() / max(1, words - 2)
    return bleu, rouge_1, rouge_2, 2 * LCSseq.similarity(a, b) / words
