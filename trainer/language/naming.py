"""How a person would say a value, or a run of a range facet's bins."""

import re

from trainer.data.ontology import Facet
from trainer.data.spec import CALENDAR_YEAR
from trainer.language.forms import DECADE

_DECADE_AFTER_PREPOSITION = re.compile(rf"^(before|after|since|until) (?={DECADE}$)")
_ONE_NUMBER = re.compile(r"[\d.]+( [^\W\d]+)?")
# By which ends are bounded. The first wording of each is the one shown to people.
_AMOUNTS = {
    (True, True): ("between {low} and {high}{unit}", "{low} to {high}{unit}", "{low}-{high}{unit}"),
    (True, False): ("at least {low}{unit}", "{low}{unit} or more", "over {low}{unit}",
                    "above {low}{unit}", "more than {low}{unit}"),
    (False, True): ("under {high}{unit}", "less than {high}{unit}", "below {high}{unit}"),
    (False, False): ("any amount",),
}  # fmt: skip
_YEARS = {
    (True, True): ("between {low} and {last}", "{low} to {last}", "{low}-{last}"),
    (True, False): ("{low} or later", "after {before}", "since {low}", "{low} onwards"),
    (False, True): ("before {high}", "{last} or earlier", "earlier than {high}"),
    (False, False): ("any year",),
}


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


def range_phrases(facet: Facet, first: int, last: int) -> list[str]:
    """Ways to say the bins from `first` to `last` inclusive, by their numbers."""
    low, high = facet.bounds[first][0], facet.bounds[last][1]
    ends = low is not None, high is not None
    low, high = low or 0, high or 0
    if facet.unit == CALENDAR_YEAR:
        years = {"low": low, "high": high, "before": low - 1, "last": high - 1}
        words = {name: f"{year:.0f}" for name, year in years.items()}
        return [wording.format(**words) for wording in _YEARS[ends]]
    unit = f" {facet.unit}" if facet.unit[:1].isalpha() else facet.unit
    words = {"low": f"{low:,.12g}", "high": f"{high:,.12g}", "unit": unit}
    return [wording.format(**words) for wording in _AMOUNTS[ends]]


def faithful_phrases(facet: Facet, first: int, last: int) -> list[str]:
    """Those of `range_phrases` that agree with the labels: "5 players" is not "5 to 6 players"."""
    phrases, label = range_phrases(facet, first, last), facet.values[first]
    if facet.unit[:1].isalpha():  # things are counted "over" and "under"
        phrases = [phrase for phrase in phrases if not re.match("above|below", phrase)]
    if any(map(_ONE_NUMBER.fullmatch, facet.values)):  # nor is "7 or more" then "over 7"
        phrases = [phrase for phrase in phrases if not re.match("over|above|more than", phrase)]
    if first != last or not _numbers(label) or re.search(rf"\b{DECADE}\b", label):
        return phrases
    if _ONE_NUMBER.fullmatch(label):
        return []
    return [phrase for phrase in phrases if _numbers(phrase) == _numbers(label)]


def _numbers(phrase: str) -> list[float]:
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", phrase.replace(",", ""))]


def name_values(facet: Facet, values: list[str]) -> str:
    """One phrase for what a schema states of a facet: a value, or a run of bins."""
    if len(values) > 1 and facet.bounds:
        places = [facet.values.index(value) for value in values]
        return range_phrases(facet, min(places), max(places))[0]
    return " or ".join(values)
