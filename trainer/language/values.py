"""Facets and values for labelled turns that come without a catalog, and how labels are spelt."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from trainer import limits
from trainer.common.documents import read_object, spelling_key, trimmed, usual_spellings
from trainer.data.ontology import Ontology
from trainer.errors import reading
from trainer.language.templates import Template
from trainer.language.turns import Turn, Values, as_list

_VALUES = TypeAdapter(dict[str, list[str]], config=ConfigDict(coerce_numbers_to_str=True))


class Spelling:
    """Gives names the ontology's case and spacing. One that it lacks stays as it is."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._facets = {spelling_key(name): name for name in ontology.facet_index}
        self._values: dict[str, dict[str, str]] = {}  # a facet's, once one of them is misspelt

    def facet(self, name: str) -> str:
        if name in self._ontology.facet_index:
            return name
        return self._facets.get(spelling_key(name), name)

    def value(self, facet: str, said: str) -> str:
        facet = self.facet(facet)
        if (facet, said) in self._ontology.value_index or facet not in self._ontology.facet_index:
            return said
        if facet not in self._values:
            listed = self._ontology.facet(facet).values
            self._values[facet] = {spelling_key(value): value for value in listed}
        return self._values[facet].get(spelling_key(said), said)

    def turn(self, turn: Turn) -> Turn:
        changes: dict[str, Any] = {"spans": {self.facet(n): at for n, at in turn.spans.items()}}
        for part in ("requested", "dontknow", "changed"):
            changes[part] = list(map(self.facet, getattr(turn, part)))
        for part in ("offered", "inform", "exclude"):
            changes[part] = self._stated(getattr(turn, part))
        return turn.model_copy(update=changes)

    def template(self, template: Template) -> Template:
        changes = {
            "facets": tuple(map(self.facet, template.facets)),
            "values": {
                self.facet(name): self.value(name, said)
                if isinstance(said, str)
                else tuple(self.value(name, each) for each in said)
                for name, said in template.values.items()
            },
            "vouched": tuple(map(self.facet, template.vouched)),
            "other_acts": {self.facet(name): act for name, act in template.other_acts.items()},
        }
        return template.model_copy(update=changes)

    def _stated(self, stated: dict[str, Values]) -> dict[str, Values]:
        return {
            self.facet(name): self.value(name, said)
            if isinstance(said, str)
            else [self.value(name, each) for each in said]
            for name, said in stated.items()
        }


def read_values(path: Path) -> dict[str, list[str]]:
    """A JSON object that lists each facet's values."""
    with reading(path):
        given = _VALUES.validate_python(trimmed(read_object(path)))
        values = {name: list(filter(None, listed)) for name, listed in given.items()}
        if not 0 < len(values) <= limits.FACETS:
            raise ValueError(f"over {limits.FACETS} facets" if values else "no facets are listed")
        for name, listed in values.items():
            if not listed:
                raise ValueError(f"{name}: no values are listed")
            if len(listed) > limits.VALUES:
                raise ValueError(f"{name}: over {limits.VALUES:,} values")
            if max(map(len, listed)) > limits.VALUE_LENGTH:
                raise ValueError(f"{name}: a value has over {limits.VALUE_LENGTH} characters")
    return values


def ontology_of_turns(turns: Iterable[Turn]) -> Ontology:
    """Whatever the turns' labels hold, each in its most usual spelling."""
    labels: list[tuple[str, list[str]]] = []
    for turn in turns:
        labels += [(name, []) for name in turn.dontknow]
        labels += [(n, as_list(said)) for n, said in [*turn.inform.items(), *turn.exclude.items()]]
    facets = usual_spellings(name for name, _ in labels)
    values: dict[str, list[str]] = {}
    for name, said in labels:
        values.setdefault(facets[name], []).extend(said)
    return Ontology.from_values(
        {name: list(usual_spellings(said).values()) for name, said in values.items()}
    )


def with_listed_spelling(
    turns: Iterable[Turn], ontology: Ontology, source: Path, listing: Path
) -> Iterator[Turn]:
    """`turns`, their labels in the ontology's case and spacing. Any other label is an error."""
    for number, turn in enumerate(map(Spelling(ontology).turn, turns), 1):
        with reading(f"{source}, turn {number}"):
            if strays := [name for name in turn.acts if name not in ontology.facet_index]:
                raise ValueError(f"{listing} has no facet {strays[0]!r}")
            for name, said in [*turn.inform.items(), *turn.exclude.items()]:
                if strays := [v for v in as_list(said) if (name, v) not in ontology.value_index]:
                    raise ValueError(f"{listing} has no {name} {strays[0]!r}")
        yield turn
