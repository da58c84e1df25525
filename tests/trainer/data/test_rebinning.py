from dataclasses import replace

import numpy as np
import pytest

from trainer.data.importing import import_source
from trainer.data.readers.sample import generate_sample
from trainer.data.rebinning import kept_aliases, rebinned
from trainer.data.spec import Bin, FacetSpec
from trainer.errors import InputError

NAMES = ["cheap", "fair ($10 up to $20)", "20-49 dollars", "dear"]
PRICE = FacetSpec(
    kind="range",
    unit="dollars",
    bins=[
        Bin(label=name, below=below) for name, below in zip(NAMES, [10, 20, 50, None], strict=True)
    ],
    aliases={"cheap": ["budget"], "20-49 dollars": ["twenties"], "dear": ["pricey"]},
)


def after(bounds, names=NAMES):
    return rebinned(PRICE, np.arange(100.0), bounds, names)


@pytest.mark.parametrize(
    ("bounds", "names", "expected"),
    [
        ([12, 20, 50], NAMES, ["cheap", "fair ($12 up to $20)", "20-49 dollars", "dear"]),
        ([20, 30, 50], NAMES, ["cheap", "fair ($20 up to $30)", "30-49 dollars", "dear"]),
        ([10, 20, 60], ["low", *NAMES[1:]], ["low", NAMES[1], "20-59 dollars", "dear"]),
        ([10, 20, 30, 50], NAMES, [*NAMES[:2], "20-29 dollars", "30-49 dollars", "dear"]),
        ([10], [], ["under 10 dollars", "10 dollars or more"]),
    ],
)
def test_names_follow_their_bins(bounds, names, expected):
    assert [each.label for each in after(bounds, names)] == expected


def test_no_written_name_is_dropped_unasked():
    with pytest.raises(ValueError, match="5 bins, but 4 names"):
        after([10, 20, 50, 80])


def test_aliases_stay_with_a_bins_numbers_or_its_name():
    bins = after([12, 25, 50], [*NAMES[:3], "costly"])
    assert kept_aliases(PRICE, bins) == {"cheap": ("budget",), "costly": ("pricey",)}


def test_an_import_refuses_two_facets_written_with_one_label(tmp_path):
    source = generate_sample(60)
    city = source.spec.facets["city"].model_copy(update={"label": "Cuisine"})
    spec = source.spec.model_copy(update={"facets": source.spec.facets | {"city": city}})
    with pytest.raises(InputError, match="would both be called"):
        import_source(replace(source, spec=spec), tmp_path / "dataset")
