"""Reads an utterance into rival mentions, the facets that it names, and its wording."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from trainer.data.ontology import Ontology
from trainer.language.mentions import Match, Mention, MentionFinder, Sentence
from trainer.language.mentions.mention import RANK
from trainer.language.mentions.quantities import COMPARING_WORDS, UNITS
from trainer.language.mentions.topics import naming_roots, related_roots, root
from trainer.language.mentions.words import (
    CACHED_WORDS,
    EVERYDAY,
    FUNCTION_WORDS,
    Speller,
    frequency,
    is_content,
    stem,
)
from trainer.trackers.matcher.vocabulary import Vocabulary
from trainer.trackers.matcher.wording import CUE_WORDS, QUESTION_WORDS, VALUE, Wording

LONGEST_TEXT = 600  # characters that are read; of a longer text, its two ends
_SURE = (Match.EXACT, Match.QUANTITY)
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
        self._finder = MentionFinder(ontology, vocabulary.aliases_by_value)
        self._topics: dict[str, dict[int, str]] = defaultdict(dict)
        self._everyday = {*vocabulary.everyday, *FUNCTION_WORDS, *CUE_WORDS, *COMPARING_WORDS}
        for index, facet in enumerate(ontology.facets):
            questions = [Sentence(question).words for question in facet.questions]
            asking = [w for words in questions for w in QUESTION_WORDS.get("".join(words[:1]), ())]
            related = [*related_roots(facet, ontology.item), *vocabulary.topics.get(facet.name, ())]
            for plainness, found in [
                ("hinted", asking), ("related", related), ("named", naming_roots(facet))
            ]:  # fmt: skip
                for word in found:
                    self._topics[word][index] = plainness
            phrases = " ".join([facet.label, facet.unit, *facet.phrasings])
            self._everyday.update(Sentence(phrases).words)
        self._speller = Speller(self._everyday)
        self._corrected = lru_cache(CACHED_WORDS)(self._correct)

    def parse(self, text: str) -> Parse:
        if len(text) > LONGEST_TEXT:
            text = f"{text[: LONGEST_TEXT // 2]} . {text[-LONGEST_TEXT // 2 :]}"
        sentence = Sentence(text)
        rivals = _rivals(self._mentions(sentence))
        leaders = {group[0].start: group for group in rivals if self._is_plain(group[0], sentence)}
        words: list[str] = []
        position: list[int] = []
        valued: dict[int, set[int]] = {}
        topics: dict[int, dict[int, str]] = {}
        while (at := len(position)) < len(sentence.words):
            if group := leaders.get(at):
                valued[len(words)] = {mention.facet for mention in group}
                word, length = VALUE, group[0].stop - at
            else:
                word, length = self._corrected(sentence.words[at]), 1
                if named := self._topics.get(word) or self._topics.get(root(word)):
                    topics[len(words)] = named
            position += [len(words)] * length
            words.append("a" if word == "an" else word)
        wording = Wording(words, topics)
        topics = {at: named for at, named in topics.items() if at not in wording.idioms}
        return Parse(sentence, rivals, wording, position, topics, valued)

    def is_everyday(self, word: str) -> bool:
        return self._corrected(word) in self._everyday

    def _mentions(self, sentence: Sentence) -> list[Mention]:
        mentions = self._finder.find(sentence)
        # In "not rated R", the "not" is the user's and no part of the value Not Rated.
        starts = {mention.start for mention in mentions if mention.match in _SURE}
        mentions = [m for m in mentions if sentence.words[m.start] != "not" or m.stop not in starts]
        mentions = [m for m in mentions if not self._only_names_facet(m, sentence)]
        corrected = [self._corrected(word) for word in sentence.words]
        if corrected == sentence.words:
            return mentions
        # A slip for "find" is not also derived from Finnish.
        mentions = [
            mention
            for mention in mentions
            if mention.match not in (Match.DERIVED, Match.STEMMED)
            or corrected[slice(*mention[:2])] == sentence.words[slice(*mention[:2])]
            or mention.stop - mention.start > 1
        ]
        if not any(mention.match is Match.QUANTITY for mention in mentions):
            return mentions
        # "undr 90 minuets" is an amount too.
        scales, again = self._finder.scales, self._finder.find(sentence.respelt(corrected))
        return [m for m in mentions if m.facet not in scales] + [
            m for m in again if m.facet in scales
        ]

    def _only_names_facet(self, mention: Mention, sentence: Sentence) -> bool:
        """Is this "pricing", which resembles "pricey" but speaks of the price as such?"""
        loose = mention.match in (Match.DERIVED, Match.STEMMED, Match.ABBREVIATED)
        named = self._topics.get(root(sentence.words[mention.start]), {})
        return loose and mention.stop - mention.start == 1 and named.get(mention.facet) == "named"

    def _correct(self, word: str) -> str:
        """The everyday word that `word` is a slip for, or `word`."""
        known = word in self._everyday or word in self._finder.name_words or stem(word) in UNITS
        if known or len(word) < 2 or frequency(word) >= EVERYDAY:
            return word

        def likelihood(meant: str) -> tuple[bool, float]:  # a wrong letter is the rarest slip
            return {*word} <= {*meant}, frequency(meant)

        return max(self._speller.near(word), key=likelihood, default=word)

    def _is_plain(self, mention: Mention, sentence: Sentence) -> bool:
        """Is it so clearly a value that its words are no part of the wording?"""
        said = sentence.words[mention.start : mention.stop]
        if mention.match is Match.QUANTITY:
            return True
        if mention.match is Match.VAGUE:
            return False
        if mention.match is Match.EXACT or len(said) > 1:
            return any(map(is_content, said))
        if self.is_everyday(said[0]):
            return False
        return mention.match is Match.INFLECTED or frequency(said[0]) < EVERYDAY


def _rivals(mentions: list[Mention]) -> list[list[Mention]]:
    """Group mentions under the strongest one that they overlap: the longest, then the surest."""
    groups: list[list[Mention]] = []
    claimed: dict[int, int] = {}  # word -> the group whose leader has it
    for mention in sorted(mentions, key=lambda m: (m.start - m.stop, RANK[m.match])):
        words = range(mention.start, mention.stop)
        index = min((claimed[at] for at in words if at in claimed), default=len(groups))
        if index == len(groups):
            groups.append([])
            claimed |= dict.fromkeys(words, index)
        groups[index].append(mention)
    for group in groups:
        if len(group) > MOST_RIVALS:
            group[:] = [m for m in group if m.match is not Match.PARTIAL][:MOST_RIVALS]
    return sorted(filter(None, groups))
