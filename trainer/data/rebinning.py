"""New bounds for a range facet, with the names and aliases that its bins had."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from trainer.common.wording import counted
from trainer.data.binning import make_bins
from trainer.data.spec import Bin, Bounds, FacetSpec, labels_by_bounds

_NUMBER = re.compile(r"(?<![\w.,])\d+(?:,\d{3})*(?:\.\d+)?")
_RANGE_WORDS = {"under", "before", "to", "or", "more", "later"}  # those that `make_bins` writes


def rebinned(
    spec: FacetSpec, numbers: NDArray[np.float64], bounds: Sequence[float], names: Sequence[str]
) -> tuple[Bin, ...]:
    """Bins between `bounds`, called `names`. A name that `spec` has follows its bin's new ends.

    Without bounds the bins are even, and without names each is called by its numbers.
    """
    same = list(bounds) == [each.below for each in spec.bins[:-1]]
    bins = spec.bins if same and names else make_bins(numbers, spec.unit, bounds)
    before = {label: ends for ends, label in labels_by_bounds(spec.bins).items()}
    now = labels_by_bounds(bins)
    if len(names) == len(bins):
        names = [
            _moved(name, before.get(name, ends), ends, plain, spec.unit)
            for name, (ends, plain) in zip(names, now.items(), strict=True)
        ]
    else:
        staying = {before[name]: name for name in names if name in before}
        given, names = names, [staying.get(ends, plain) for ends, plain in now.items()]
        lost = [name for name in given if name not in names and not _is_plain(name, spec.unit)]
        if lost or not before.keys() >= set(given):
            raise ValueError(
                f"there are {len(bins)} bins, but {counted(len(given), 'name')}; "
                "write a name for each bin, or none to have them named by their numbers"
            )
    return tuple(Bin(label=name, below=each.below) for name, each in zip(names, bins, strict=True))


def kept_aliases(spec: FacetSpec, bins: Sequence[Bin]) -> dict[str, tuple[str, ...]]:
    """An alias stays with the bin that holds the same numbers, or else with the bin's name."""
    said = {value.casefold(): phrases for value, phrases in spec.aliases.items()}
    before, now = labels_by_bounds(spec.bins), labels_by_bounds(bins)
    moved = {label for ends, label in before.items() if ends not in now}
    former = {label: before.get(ends, label * (label in moved)) for ends, label in now.items()}
    return {label: said[was.casefold()] for label, was in former.items() if was.casefold() in said}


def _moved(name: str, old: Bounds, new: Bounds, plain: str, unit: str) -> str:
    """`cheap` stays, `under 20` is written afresh, and `cheap (below $20)` gets its new number."""
    if old == new:
        return name
    if _is_plain(name, unit):
        return plain
    moves = {was: now for was, now in zip(old, new, strict=True) if was != now and now is not None}

    def follow(found: re.Match[str]) -> str:
        number = moves.get(float(found[0].replace(",", "")))
        return found[0] if number is None else f"{number:{',' * (',' in found[0])}.15g}"

    return _NUMBER.sub(follow, name)


def _is_plain(name: str, unit: str) -> bool:
    """Whether the name says nothing but its numbers."""
    words, units = (re.findall(r"[^\W\d_]+", text.casefold()) for text in (name, unit))
    known = {*_RANGE_WORDS, *units, *(word.removesuffix("s") for word in units)}
    return any(map(str.isdigit, name)) and known.issuperset(words)
