"""The agent's sentences about wishes and items."""

from collections.abc import Iterable

from trainer.chat.facts import amount
from trainer.chat.messages import Wishes
from trainer.data.ontology import YES, Facet, Ontology
from trainer.data.spec import CALENDAR_YEAR, Kind
from trainer.language.ranges import name_values


def listing(parts: Iterable[str], last: str = "and") -> str:
    *others, final = parts
    return f"{', '.join(others)} {last} {final}" if others else final


def value_phrase(facet: Facet, values: list[str]) -> str:
    """Such as "genre Comedy", or "no outdoor seating"."""
    if facet.kind is Kind.YES_NO:
        return facet.label if YES in values else f"no {facet.label}"
    places = sorted(facet.values.index(value) for value in values) if facet.bounds else []
    if places and places[-1] - places[0] == len(places) - 1:
        return f"{facet.label} {name_values(facet, values)}"
    return f"{facet.label} {' / '.join(values)}"


def wish_phrases(wishes: Wishes, ontology: Ontology) -> dict[str, str]:
    """A phrase for each facet that there is a wish about."""
    phrases: dict[str, list[str]] = {}
    for name, values in wishes.values.items():
        facet = ontology.facet(name)
        phrases[name] = [value_phrase(facet, values)]
        if name in wishes.limits and facet.bounds:
            direction, limit = wishes.limits[name]
            words = ("after", "before") if facet.unit == CALENDAR_YEAR else ("above", "below")
            phrases[name] = [f"{facet.label} {words[direction < 0]} {amount(facet, limit)}"]
    for name, values in wishes.excluded.items():
        phrases.setdefault(name, []).append(f"not {value_phrase(ontology.facet(name), values)}")
    phrases |= {name: [f"any {ontology.facet(name).label}"] for name in wishes.dontcare}
    return {name: ", ".join(parts) for name, parts in phrases.items()}


def changes(before: Wishes, after: Wishes, ontology: Ontology) -> str:
    """Says back what is new among the wishes, and what is gone."""
    old, new = wish_phrases(before, ontology), wish_phrases(after, ontology)
    added = [phrase for name, phrase in new.items() if old.get(name) != phrase]
    dropped = [phrase for name, phrase in old.items() if name not in new]
    sentences = [f"Got it: {'; '.join(added)}."] if added else []
    return " ".join(sentences + ([f"I've dropped {listing(dropped)}."] if dropped else []))


def describe(title: str, facts: dict[str, list[str]], ontology: Ontology) -> str:
    parts = [f"{ontology.facet(name).label}: {', '.join(values)}" for name, values in facts.items()]
    return f"{title} — {'; '.join(parts)}." if parts else f"I know only the name of {title}."
