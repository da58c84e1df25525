"""Ontologies for labelled turns that come without a catalog."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter

from trainer.data.ontology import Ontology
from trainer.errors import reading
from trainer.language.turns import Turn, as_list

_VALUES = TypeAdapter(dict[str, list[str]], config=ConfigDict(coerce_numbers_to_str=True))


def read_values(path: Path) -> dict[str, list[str]]:
    """A JSON object that lists each facet's values."""
    with reading(path):
        values = _VALUES.validate_json(path.read_text(encoding="utf-8-sig"))
        if empty := [name for name, listed in values.items() if not listed]:
            raise ValueError(f"{empty[0]}: no values are listed")
        if not values:
            raise ValueError("no facets are listed")
    return values


def ontology_of_turns(
    turns: Iterable[Turn], listed: Mapping[str, Sequence[str]] | None = None
) -> Ontology:
    """The `listed` values, and whatever else the turns' labels hold."""
    values = {name: dict.fromkeys(names) for name, names in (listed or {}).items()}
    for turn in turns:
        for name in turn.dontknow:
            values.setdefault(name, {})
        for name, stated in [*turn.inform.items(), *turn.exclude.items()]:
            values.setdefault(name, {}).update(dict.fromkeys(as_list(stated)))
    return Ontology.from_values({name: list(names) for name, names in values.items()})
