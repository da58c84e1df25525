"""A value's label as a person would say it, where that differs from how a catalog files it."""

import re

from trainer.data.ontology import Facet
from trainer.language.forms import DECADE

_DECADE_AFTER_PREPOSITION = re.compile(rf"^(before|after|since|until) (?={DECADE}$)")


def spoken_name(facet: Facet, label: str) -> str:
    """People say "before 80s" with a "the", and "other nominee" as "non-Oscar nominee"."""
    if rest := remainder(facet, label):
        kind, excepted = rest
        return f"non-{excepted.rpartition(' ')[0]} {kind}"
    return _DECADE_AFTER_PREPOSITION.sub(r"\1 the ", label)


def remainder(facet: Facet, label: str) -> tuple[str, str] | None:
    """For "other award winner": "award winner", and the "Oscar winner" that it is not."""
    if not label.casefold().startswith("other "):
        return None
    noun = " " + label.rpartition(" ")[2]
    rivals = [value for value in facet.values if value != label and value.endswith(noun)]
    return (label.partition(" ")[2], rivals[0]) if len(rivals) == 1 else None
