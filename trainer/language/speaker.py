"""Turns schemas into sentences, whole arrays at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trainer.data.ontology import Indices
from trainer.language.phrasebook import Part, Phrasebook
from trainer.language.schemas import ACTS, NOTHING, WIDTH, SchemaBatch, to_schemas
from trainer.language.templates import Template, starts_with_vowel, with_article
from trainer.language.turns import Turn

JOINERS = (", and ", ", ", " and ", ". Also, ", "; ")
JOINED_PER_SCHEMA = 12  # two-facet sentences made by joining two templates


@dataclass(frozen=True)
class Speech:
    text: pa.StringArray  # [turns]
    spans: Indices  # [turns, WIDTH, 2]: where each place's value stands, or NOTHING


class Speaker:
    def __init__(self, phrasebook: Phrasebook, rng: np.random.Generator) -> None:
        self.phrasebook = phrasebook
        self.ontology = phrasebook.ontology
        self.templates_used: set[tuple[str, str]] = set()  # source and text
        self._rng = rng
        # A sentence is WIDTH + 1 pieces of text with a value's phrase between each two. A piece
        # before a phrase is kept in two forms, for a consonant and for a vowel to follow.
        self._pieces: list[str] = []
        self._places: list[list[int]] = []  # for each sentence: which place fills each gap
        self._phrases = [""]
        self._sentence_menus: dict[int, range] = {}
        self._phrase_menus = {NOTHING: range(1)}
        fixed = [pair in phrasebook.fixed_values for pair in self.ontology.value_index]
        self._is_fixed = np.array([*fixed, False])

    def say(self, batch: SchemaBatch) -> Speech:
        sentence = self._draw_sentences(batch)
        phrase = self._draw_phrases(batch)
        places = np.array(self._places)[sentence]
        rows = np.arange(len(batch))
        pieces, phrases = pa.array(self._pieces), pa.array(self._phrases)
        vowel = np.array([starts_with_vowel(text) for text in self._phrases])
        first_piece = sentence * (2 * WIDTH + 1)

        parts, spans = [], np.full((len(batch), WIDTH, 2), NOTHING)
        end = np.zeros(len(batch), np.int64)
        for gap in range(WIDTH):
            filled = places[:, gap] != NOTHING
            filler = np.where(filled, phrase[rows, places[:, gap]], 0)
            parts += [pieces.take(first_piece + 2 * gap + vowel[filler]), phrases.take(filler)]
            start = end + pc.utf8_length(parts[-2]).to_numpy()
            end = start + pc.utf8_length(parts[-1]).to_numpy()
            spans[filled, places[filled, gap]] = np.stack([start, end], axis=1)[filled]
        closing = pieces.take(first_piece + 2 * WIDTH)
        return Speech(pc.binary_join_element_wise(*parts, closing, ""), spans)

    def labelled_turns(self, batch: SchemaBatch) -> list[Turn]:
        speech = self.say(batch)
        names = [facet.name for facet in self.ontology.facets]
        return [
            Turn(
                **vars(schema),
                text=text,
                dialogue=str(dialogue),
                spans={
                    names[facet]: span
                    for facet, span in zip(facets, spans, strict=True)
                    if span[0] != NOTHING
                },
            )
            for schema, text, dialogue, facets, spans in zip(
                to_schemas(batch, self.ontology, self._rng),
                speech.text.to_pylist(),
                batch.dialogue.tolist(),
                batch.facet.tolist(),
                speech.spans.tolist(),
                strict=True,
            )
        ]

    def _draw_sentences(self, batch: SchemaBatch) -> Indices:
        fixed = np.where(self._is_fixed[batch.value] & (batch.value == batch.last), batch.value, -1)
        columns = np.column_stack([batch.asked, batch.act, batch.facet, fixed]) + 1
        sizes = [3, *np.repeat([len(ACTS), self.ontology.n_facets, self.ontology.n_values], WIDTH)]
        keys = np.ravel_multi_index(tuple(columns.T), [size + 1 for size in sizes])

        def add_menu(row: int) -> range:
            parts = tuple(
                Part(self.ontology.facets[facet].name, ACTS[act], self._value_name(value))
                for act, facet, value in zip(
                    batch.act[row], batch.facet[row], fixed[row], strict=True
                )
                if facet != NOTHING
            )
            return self._add_sentences(parts, bool(batch.asked[row]))

        return self._draw(keys, self._sentence_menus, add_menu)

    def _value_name(self, value: int) -> str | None:
        return None if value == NOTHING else self.ontology.values[value]

    def _draw_phrases(self, batch: SchemaBatch) -> Indices:
        value, last = batch.value.ravel(), batch.last.ravel()
        keys = np.where(value == NOTHING, NOTHING, value * self.ontology.n_values + last)

        def add_menu(row: int) -> range:
            start = len(self._phrases)
            self._phrases += self.phrasebook.phrases(value[row], last[row])
            return range(start, len(self._phrases))

        return self._draw(keys, self._phrase_menus, add_menu).reshape(-1, WIDTH)

    def _draw(
        self, keys: Indices, menus: dict[int, range], add_menu: Callable[[int], range]
    ) -> Indices:
        """A random entry of each key's menu, making a menu from the first row that needs it."""
        distinct, first_rows, inverse = np.unique(keys, return_index=True, return_inverse=True)
        for key, row in zip(distinct.tolist(), first_rows.tolist(), strict=True):
            if key not in menus:
                menus[key] = add_menu(row)
        bounds = np.array([(menus[key].start, menus[key].stop) for key in distinct.tolist()])
        return self._rng.integers(*bounds[inverse].T)

    def _add_sentences(self, parts: tuple[Part, ...], asked: bool) -> range:
        start = len(self._places)
        for template in self.phrasebook.templates(parts, asked):
            self._add([template], template.pieces, parts)
        if len(parts) > 1:
            firsts, seconds = (self._clearest(part, asked) for part in parts)
            sizes = len(firsts), len(JOINERS), len(seconds)
            for first, joiner, second in self._rng.integers(sizes, size=(JOINED_PER_SCHEMA, 3)):
                pair = [firsts[first], seconds[second]]
                self._add(pair, _joined(pair[0].pieces, JOINERS[joiner], pair[1].pieces), parts)
        return range(start, len(self._places))

    def _clearest(self, part: Part, asked: bool) -> list[Template]:
        """After two questions a bare "yes" could answer either, so prefer whole statements."""
        templates = self.phrasebook.templates((part,), asked)
        return [template for template in templates if not template.answer_only] or templates

    def _add(self, templates: list[Template], pieces: list[str], parts: tuple[Part, ...]) -> None:
        facets = [part.facet for part in parts]
        places = [facets.index(facet) for template in templates for facet in template.slots]
        for piece in pieces[:-1]:
            self._pieces += [with_article(piece, False), with_article(piece, True)]
        unused = WIDTH - len(places)
        self._pieces += [""] * 2 * unused + pieces[-1:]
        self._places.append(places + [NOTHING] * unused)
        self.templates_used.update((template.source, template.text) for template in templates)


def _joined(first: list[str], joiner: str, second: list[str]) -> list[str]:
    opening = second[0]
    if opening[1:2].islower() or opening.startswith("A "):  # but not "I" or an abbreviation
        opening = opening[0].lower() + opening[1:]
    return [*first[:-1], first[-1].rstrip(".!? ") + joiner + opening, *second[1:]]
