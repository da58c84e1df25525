"""Facets and values for labelled turns that come without a catalog."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter

from trainer.data.ontology import Ontology
from trainer.errors import reading
from trainer.language.turns import Turn, Values, as_list

_VALUES = TypeAdapter(dict[str, list[str]], config=ConfigDict(coerce_numbers_to_str=True))


def read_values(path: Path) -> dict[str, list[str]]:
    """A JSON object that lists each facet's values."""
    with reading(path):
        values = _VALUES.validate_json(path.read_text(encoding="utf-8-sig"))
        if empty := [name for name, listed in values.items() if not listed]:
            raise ValueError(f"{empty[0]}: no values are listed")
        if not values:
            raise ValueError("no facets are listed")
    return {name.strip(): [value.strip() for value in listed] for name, listed in values.items()}


def ontology_of_turns(turns: Iterable[Turn]) -> Ontology:
    """Whatever the turns' labels hold."""
    values: dict[str, list[str]] = {}
    for turn in turns:
        for name in turn.dontknow:
            values.setdefault(name, [])
        for name, stated in [*turn.inform.items(), *turn.exclude.items()]:
            values.setdefault(name, []).extend(as_list(stated))
    return Ontology.from_values(values)


def with_listed_spelling(
    turns: Iterable[Turn], ontology: Ontology, source: Path, listing: Path
) -> Iterator[Turn]:
    """`turns`, their labels in the ontology's case and spacing. Any other label is an error."""
    facets = {_loosely(facet.name): facet.name for facet in ontology.facets}
    values = {(name, _loosely(value)): value for name, value in ontology.value_index}

    def facet(name: str) -> str:
        if _loosely(name) not in facets:
            raise ValueError(f"{listing} has no facet {name!r}")
        return name if name in ontology.facet_index else facets[_loosely(name)]

    def value(name: str, said: str) -> str:
        if (name, _loosely(said)) not in values:
            raise ValueError(f"{listing} has no {name} {said!r}")
        return said if (name, said) in ontology.value_index else values[name, _loosely(said)]

    def respelt(stated: dict[str, Values]) -> dict[str, Values]:
        return {facet(n): [value(facet(n), v) for v in as_list(said)] for n, said in stated.items()}

    for number, turn in enumerate(turns, 1):
        with reading(f"{source}, turn {number}"):
            labels = {"inform": respelt(turn.inform), "exclude": respelt(turn.exclude)}
            respelled = turn.model_copy(update=labels | {"dontknow": [*map(facet, turn.dontknow)]})
        yield respelled


def _loosely(name: str) -> str:
    return " ".join(name.casefold().split())
