"""Reads an utterance into rival mentions, the facets that it names, and its wording."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from trainer.data.ontology import Ontology
from trainer.language.mentions import Match, Mention, MentionFinder, Sentence
from trainer.language.mentions.mention import RANK
from trainer.language.mentions.quantities import COMPARING_WORDS
from trainer.language.mentions.topics import naming_roots, related_roots, root
from trainer.language.mentions.words import (
    CACHED_WORDS,
    EVERYDAY,
    FUNCTION_WORDS,
    Speller,
    frequency,
    is_content,
)
from trainer.trackers.matcher.vocabulary import Vocabulary
from trainer.trackers.matcher.wording import CUE_WORDS, QUESTION_WORDS, VALUE, Wording

LONGEST_TEXT = 2000  # characters that are read; of a longer text, its two ends
MOST_RIVALS = 12  # a first name that more people share than this names nobody


@dataclass(frozen=True)
class Parse:
    sentence: Sentence
    rivals: list[list[Mention]]  # each list claims the same words, the strongest claim first
    wording: Wording
    position: list[int]  # for each word of the sentence, its position in the wording
    topics: dict[int, dict[int, str]]  # position -> the facets named there -> how plainly
    valued: dict[int, set[int]]  # position of each VALUE -> the facets that it may belong to


class Parser:
    def __init__(self, ontology: Ontology, vocabulary: Vocabulary) -> None:
        self.finder = MentionFinder(ontology, vocabulary.aliases_by_value)
        self._topics: dict[str, dict[int, str]] = defaultdict(dict)
        self.everyday = {*vocabulary.everyday, *FUNCTION_WORDS, *CUE_WORDS, *COMPARING_WORDS}
        for index, facet in enumerate(ontology.facets):
            questions = [Sentence(question).words for question in facet.questions]
            asking = [w for words in questions for w in QUESTION_WORDS.get("".join(words[:1]), ())]
            related = [*related_roots(facet, ontology.item), *vocabulary.topics.get(facet.name, ())]
            for plainness, found in [
                ("hinted", asking), ("related", related), ("named", naming_roots(facet))
            ]:  # fmt: skip
                for word in found:
                    self._topics[word][index] = plainness
            self.everyday.update(Sentence(" ".join([facet.label, *facet.phrasings])).words)
        self._speller = Speller(self.everyday)
        self.corrected = lru_cache(CACHED_WORDS)(self._correct)

    def parse(self, text: str) -> Parse:
        if len(text) > LONGEST_TEXT:
            text = f"{text[: LONGEST_TEXT // 2]} . {text[-LONGEST_TEXT // 2 :]}"
        sentence = Sentence(text)
        typed = sentence.words
        mentions = self.finder.find(sentence)
        named = {at for m in mentions if self._is_plain(m, typed) for at in range(*m[:2])}
        sentence.words = [w if at in named else self.corrected(w) for at, w in enumerate(typed)]
        if sentence.words != typed:  # "undr 90 minuets" is an amount too
            amounts = [m for m in self.finder.find(sentence) if m.match is Match.QUANTITY]
            if amounts and not {*amounts} <= {*mentions}:
                kept = [m for m in mentions if m.facet not in self.finder.scales]
                mentions = kept + [
                    m for m in self.finder.find(sentence) if m.facet in self.finder.scales
                ]
        corrected, sentence.words = sentence.words, typed
        rivals = _rivals(mentions)
        leaders = {g[0].start: g for g in rivals if self._is_plain(g[0], typed)}
        words: list[str] = []
        position: list[int] = []
        valued = {}
        while (at := len(position)) < len(typed):
            group = leaders.get(at)
            if group:
                valued[len(words)] = {mention.facet for mention in group}
            position += [len(words)] * (group[0].stop - at if group else 1)
            words.append(VALUE if group else corrected[at])
        topics = {
            at: found
            for at, word in enumerate(words)
            if word != VALUE
            and (
                found := self._topics.get(root(word) if is_content(word) else word)
                or self._topics.get(word)
            )
        }
        return Parse(sentence, rivals, Wording(words, topics), position, topics, valued)

    def _correct(self, word: str) -> str:
        """The everyday word that `word` is a slip for, or `word`."""
        if word in self.everyday or frequency(word) >= EVERYDAY:
            return word
        return max(self._speller.near(word), key=frequency, default=word)

    def _is_plain(self, mention: Mention, words: list[str]) -> bool:
        """Is it so clearly a value that its words are no part of the wording?"""
        said = words[mention.start : mention.stop]
        if mention.match is Match.QUANTITY:
            return True
        if not any(map(is_content, said)) or mention.match is Match.VAGUE:
            return False
        if mention.match is Match.EXACT or len(said) > 1:
            return True
        if said[0] in self.everyday:
            return False
        return mention.match is Match.INFLECTED or (
            frequency(said[0]) < EVERYDAY and self.corrected(said[0]) == said[0]
        )


def _rivals(mentions: list[Mention]) -> list[list[Mention]]:
    """Group mentions under the strongest one that they overlap."""
    groups: list[list[Mention]] = []
    for mention in sorted(mentions, key=_strength):
        for group in groups:
            if mention.overlaps(*group[0][:2]):
                group.append(mention)
                break
        else:
            groups.append([mention])
    for group in groups:
        if len(group) > MOST_RIVALS:
            group[:] = [m for m in group if m.match is not Match.PARTIAL][:MOST_RIVALS]
    return sorted(filter(None, groups))


def _strength(mention: Mention) -> tuple[bool, int, int]:
    return mention.match is Match.PARTIAL, mention.start - mention.stop, RANK[mention.match]
