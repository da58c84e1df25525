"""Turns schemas into sentences, whole arrays at a time."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainer.data.ontology import Indices
from trainer.language.joining import following_starts, is_question, leading_end, opening_words
from trainer.language.phrasebook import Part, Phrasebook
from trainer.language.schemas import ACTS, NOTHING, WIDTH, SchemaBatch, to_schemas
from trainer.language.templates import Template, starts_with_vowel, with_article
from trainer.language.turns import Turn

REDRAWS = 3  # of a second sentence that begins as the first does
JOINED_WEIGHT = 12  # joining two sentences is as likely as this many templates about both facets


@dataclass(frozen=True)
class Speech:
    text: pa.StringArray  # [turns]
    spans: Indices  # [turns, WIDTH, 2]: where each place's value stands, or NOTHING


class Speaker:
    """Draws a phrase for each value, and then a sentence whose slots take those phrases."""

    def __init__(self, phrasebook: Phrasebook, rng: np.random.Generator) -> None:
        self.phrasebook = phrasebook
        self.ontology = phrasebook.ontology
        self.templates_used: set[tuple[str, str]] = set()  # source and text
        self._rng = rng
        # A turn is WIDTH segments. Each is text, the phrase of one place or of none, and more text.
        # The first text is kept in two forms, for a consonant and for a vowel to follow.
        self._texts: list[str] = []
        self._places: list[int] = []
        self._asks: list[bool] = []  # the segment ends in a question, and another follows it
        self._openings: list[int] = []
        # The first phrase and the first part are those of an unused place.
        self._phrases, self._vowels, self._part_of_phrase = [""], [False], [0]
        self._parts: list[Part] = [Part("", ACTS[0])]
        self._part_numbers: dict[Part, int] = {}
        self._menus: dict[str, dict[int, range]] = defaultdict(dict, phrases={NOTHING: range(1)})

    def say(self, batch: SchemaBatch) -> Speech:
        phrase = self._draw_phrases(batch)
        segments = self._draw_segments(np.array(self._part_of_phrase)[phrase], batch.asked)
        places, vowel = np.array(self._places)[segments], np.array(self._vowels)
        texts, phrases = pa.array(self._texts), pa.array(self._phrases)
        text_lengths, phrase_lengths = (pc.utf8_length(a).to_numpy() for a in (texts, phrases))

        pieces, spans = [], np.full((len(batch), WIDTH, 2), NOTHING)
        rows, done = np.arange(len(batch)), np.zeros(len(batch), np.int64)
        for segment, place in zip(segments.T, places.T, strict=True):
            filled = place != NOTHING
            filler = np.where(filled, phrase[rows, place], 0)
            before, after = 3 * segment + vowel[filler], 3 * segment + 2
            pieces += [texts.take(before), phrases.take(filler), texts.take(after)]
            start = done + text_lengths[before]
            end = start + phrase_lengths[filler]
            spans[filled, place[filled]] = np.stack([start, end], axis=1)[filled]
            done = end + text_lengths[after]
        return Speech(pc.binary_join_element_wise(*pieces, ""), spans)

    def labelled_turns(self, batch: SchemaBatch) -> list[Turn]:
        speech = self.say(batch)
        schemas = to_schemas(batch, self.ontology, self._rng)
        columns = batch.dialogue.tolist(), batch.facet.tolist(), speech.spans.tolist()
        turns = []
        for schema, text, dialogue, facets, places in zip(
            schemas, speech.text.to_pylist(), *columns, strict=True
        ):
            spans = {
                self.ontology.facets[facet].name: span
                for facet, span in zip(facets, places, strict=True)
                if span[0] != NOTHING
            }
            turns.append(Turn(**vars(schema), text=text, dialogue=str(dialogue), spans=spans))
        return turns

    def _draw_phrases(self, batch: SchemaBatch) -> Indices:
        """[turns, WIDTH]: indices of phrases. One that states no value is empty."""
        asked = batch.asked.repeat(WIDTH)
        act, facet, value, last = (
            a.ravel() for a in (batch.act, batch.facet, batch.value, batch.last)
        )
        size = self.ontology.n_values
        topic = np.where(value == NOTHING, size * size + facet, value * size + last)
        keys = np.where(facet == NOTHING, NOTHING, (topic * len(ACTS) + act) * 2 + asked)

        def add_menu(at: int) -> range:
            start, does = len(self._phrases), ACTS[act[at]]
            said = [("", Part(self.ontology.facets[facet[at]].name, does))]
            if value[at] != NOTHING:
                said = self.phrasebook.phrases(value[at], last[at], does, bool(asked[at]))
            for phrase, part in said:
                if part not in self._part_numbers:
                    self._part_numbers[part] = len(self._parts)
                    self._parts.append(part)
                self._phrases.append(phrase)
                self._vowels.append(starts_with_vowel(phrase))
                self._part_of_phrase.append(self._part_numbers[part])
            return range(start, len(self._phrases))

        return self._rng.integers(*self._bounds("phrases", keys, add_menu)).reshape(-1, WIDTH)

    def _draw_segments(self, parts: Indices, asked: NDArray[np.bool_]) -> Indices:
        """[turns, WIDTH]: those of one template, or of two that are joined."""

        def add_menu(row: int) -> range:
            said = tuple(self._parts[part] for part in parts[row] if part)
            start = len(self._places)
            for template in self.phrasebook.templates(said, bool(asked[row])):
                for _ in range(self.phrasebook.weight(template)):
                    self._add_whole(template, said)
            return range(start, len(self._places))

        keys = (parts[:, 0] << 31 | parts[:, 1]) * 2 + asked
        start, stop = self._bounds("wholes", keys, add_menu)
        drawn = self._rng.integers((stop - start) // WIDTH + JOINED_WEIGHT * (parts[:, 1] > 0))
        segments = (start + WIDTH * drawn)[:, None] + np.arange(WIDTH)
        if (joined := segments[:, 0] >= stop).any():
            segments[joined] = self._draw_joined(parts[joined], asked[joined])
        return segments

    def _draw_joined(self, parts: Indices, asked: NDArray[np.bool_]) -> Indices:
        first, second = parts.T

        def add_leading(row: int) -> range:
            start, part = len(self._places), self._parts[first[row]]
            for template in self.phrasebook.leading(part, bool(asked[row])):
                pieces = [*template.pieces[:-1], leading_end(template)]
                self._add(template, pieces, part, 0, is_question(template))
            return range(start, len(self._places))

        def add_following(row: int) -> range:
            start, part = len(self._places), self._parts[second[row]]
            for template in self.phrasebook.following(part, bool(asked[row])):
                for opening in following_starts(template, bool(after_question[row])):
                    self._add(template, [opening, *template.pieces[1:]], part, 1)
            return range(start, len(self._places))

        leading = self._rng.integers(*self._bounds("leading", first * 2 + asked, add_leading))
        after_question = np.array(self._asks)[leading]
        keys = (second * 2 + asked) * 2 + after_question
        bounds = self._bounds("following", keys, add_following)
        following, openings = self._rng.integers(bounds[0], bounds[1]), np.array(self._openings)
        for _ in range(REDRAWS):
            alike = openings[leading] == openings[following]
            following[alike] = self._rng.integers(*bounds[:, alike])
        return np.stack([leading, following], axis=1)

    def _bounds(self, kind: str, keys: Indices, add_menu: Callable[[int], range]) -> Indices:
        """[2, keys]: each key's menu, which is made from a row that needs it."""
        menus = self._menus[kind]
        inverse, distinct = pd.factorize(keys)
        rows = np.empty(len(distinct), np.int64)
        rows[inverse] = np.arange(len(keys))
        for key, row in zip(distinct.tolist(), rows.tolist(), strict=True):
            if key not in menus:
                menus[key] = add_menu(row)
        bounds = [(menus[key].start, menus[key].stop) for key in distinct.tolist()]
        return np.array(bounds, np.int64).reshape(-1, 2).T.take(inverse, axis=1)

    def _add_whole(self, template: Template, parts: tuple[Part, ...]) -> None:
        """WIDTH segments: one for each slot, then the closing text and empty ones."""
        facets, slots = [part.facet for part in parts], template.slots
        *befores, closing = template.pieces
        for gap in range(WIDTH):
            after = closing if gap == WIDTH - 1 else ""
            if gap < len(slots):
                place = facets.index(slots[gap])
                self._add(template, [befores[gap], after], parts[place], place)
            else:
                self._add(template, [after])

    def _add(
        self,
        template: Template,
        pieces: list[str],
        part: Part | None = None,
        place: int = NOTHING,
        asks: bool = False,
    ) -> None:
        """A segment of the template: two pieces with the part's phrase between them, or one."""
        has_slot = part is not None and len(pieces) > 1
        before = pieces[0] + self.phrasebook.article(template, part) if part and has_slot else ""
        self._texts += [with_article(before, False), with_article(before, True), pieces[-1]]
        self._places.append(place if has_slot else NOTHING)
        self._asks.append(asks)
        self._openings.append(opening_words(template))
        self.templates_used.add((template.source, template.text))
