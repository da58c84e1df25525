import numpy as np
import pandas as pd
import pytest
import torch
from click.testing import CliRunner

from trainer.__main__ import main
from trainer.core.tensors import DatasetTensors
from trainer.data.dataset import About
from trainer.data.importing import Source, import_source
from trainer.data.spec import DomainSpec
from trainer.trackers.base import Belief

# Values, in index order: blue 0, green 1, red 2; large 3, small 4.
TOYS = {
    "a": {"colour": ["red"], "size": ["small"]},
    "b": {"colour": ["red", "blue"], "size": ["large"]},
    "c": {"colour": ["green"], "size": ["large"]},
    "d": {"colour": ["blue"]},
}


@pytest.fixture(scope="session")
def toys(tmp_path_factory):
    """Four items and three users: few enough to work every figure out by hand."""
    values = [(i, f, v) for i, facets in TOYS.items() for f in facets for v in facets[f]]
    ratings = [
        ("u", "a", 5, "train"), ("u", "b", 2, "train"), ("v", "a", 4, "train"),
        ("w", "c", 4, "train"), ("u", "c", 4, "dev"), ("v", "b", 5, "test"), ("w", "d", 3, "test"),
    ]  # fmt: skip
    source = Source(
        items=pd.DataFrame({"id": list(TOYS), "title": [name.upper() for name in TOYS]}),
        values=pd.DataFrame(values, columns=["item", "facet", "value"]),
        ratings=pd.DataFrame(ratings, columns=["user", "item", "rating", "split"]),
        spec=DomainSpec(facets={"colour": {"kind": "categories"}, "size": {"kind": "category"}}),
        about=About(source="toys"),
    )
    dataset = import_source(source, tmp_path_factory.mktemp("toys") / "dataset")
    return DatasetTensors(dataset, torch.device("cpu"))


@pytest.fixture
def believe(toys):
    def belief(values, dontknow=(0, 0), excluded=(0,) * 5):
        values, dontknow, excluded = (
            torch.tensor([row]).float() for row in (values, dontknow, excluded)
        )
        return Belief(values, toys.sum_by_facet(values).clamp(max=1), dontknow, excluded)

    return belief


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def trainer():
    """Runs the command line, and checks how it ends."""

    def run(*words, says=None, fails=False):
        result = CliRunner().invoke(
            main, [str(word) for word in words], input=says, catch_exceptions=False
        )
        assert (result.exit_code != 0) == fails, result.output
        return result.stderr if fails else result.stdout

    return run
