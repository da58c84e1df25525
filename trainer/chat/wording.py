"""The agent's sentences about wishes and items."""

from collections.abc import Iterable

from trainer.chat.messages import Wishes
from trainer.data.ontology import YES, Facet, Ontology
from trainer.data.spec import Kind
from trainer.language.naming import name_values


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


def _refusal_phrase(facet: Facet, values: list[str]) -> str:
    others = [value for value in facet.values if value not in values]
    if others and (facet.bounds or facet.kind is Kind.YES_NO):
        return value_phrase(facet, others)
    return f"{facet.label} other than {listing(values, 'or')}"


def wish_phrases(wishes: Wishes, ontology: Ontology) -> dict[str, str]:
    """A phrase for each facet that there is a wish about."""
    phrases = {name: value_phrase(ontology.facet(name), v) for name, v in wishes.values.items()}
    for name in wishes.together:
        if name in phrases:
            phrases[name] = phrases[name].replace(" / ", " + ")
    for name, limits in wishes.limits.items():
        phrases[name] = f"{ontology.facet(name).label} {limits.phrase}"
    for name, values in wishes.excluded.items():
        if name in wishes.limits and name not in wishes.values:
            continue  # the limit says it more exactly
        if name in phrases:
            phrases[name] += f" but not {listing(values, 'or')}"
        else:
            phrases[name] = _refusal_phrase(ontology.facet(name), values)
    return phrases | {name: f"any {ontology.facet(name).label}" for name in wishes.dontcare}


def changes(before: Wishes, after: Wishes, ontology: Ontology) -> str:
    """Says back what is new among the wishes, and what is gone."""
    old, new = wish_phrases(before, ontology), wish_phrases(after, ontology)
    added = [
        phrase + _instead(before, after, name)
        for name, phrase in new.items()
        if old.get(name) != phrase
    ]
    dropped = [phrase for name, phrase in old.items() if name not in new]
    sentences = [f"Got it: {'; '.join(added)}."] if added else []
    return " ".join(sentences + ([f"I've dropped {listing(dropped)}."] if dropped else []))


def _instead(before: Wishes, after: Wishes, name: str) -> str:
    old, new = before.values.get(name, []), after.values.get(name, [])
    replaced = len(old) == 1 and new and old[0] not in new and name not in after.limits
    return f" instead of {old[0]}" if replaced else ""


def describe(title: str, facts: dict[str, list[str]], ontology: Ontology) -> str:
    parts = [f"{ontology.facet(name).label}: {', '.join(values)}" for name, values in facts.items()]
    return f"{title} — {'; '.join(parts)}." if parts else f"I know only the name of {title}."
