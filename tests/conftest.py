import os
from pathlib import Path

import pytest

from trainer.data.importing import import_source
from trainer.data.readers.sample import generate_sample

REAL_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

# Tests run side by side, and no test may find real credentials or a metadata service.
os.environ.update(
    OMP_NUM_THREADS="1",
    AWS_ACCESS_KEY_ID="dummy",
    AWS_SECRET_ACCESS_KEY="dummy",
    AWS_EC2_METADATA_DISABLED="true",
)
if "DATABASE_URL" in os.environ:  # tests make schemas of their own there; no command may use it
    os.environ["TEST_DATABASE_URL"] = os.environ.pop("DATABASE_URL")


def pytest_collection_modifyitems(items):
    """The trainer's files take longest. Begun last, one would keep all other processes waiting."""
    items.sort(key=lambda item: not item.nodeid.startswith("tests/trainer/"))


@pytest.fixture(scope="session")
def sample_dataset(tmp_path_factory):
    """A small synthetic restaurant dataset. Copy its folder before changing anything."""
    return import_source(generate_sample(300), tmp_path_factory.mktemp("sample") / "dataset")


@pytest.fixture(scope="session")
def sample_parts(tmp_path_factory):
    """Trained once for all of the test processes, whose own folders lie side by side."""
    own = tmp_path_factory.getbasetemp()
    return (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "parts"


@pytest.fixture(scope="session")
def sample_run(sample_dataset, sample_parts, tmp_path_factory):
    """The default agent, trained briefly on `sample_dataset`."""
    from trainer.settings import TrainSettings
    from trainer.training import train

    out = tmp_path_factory.mktemp("run") / "run"
    return train(sample_dataset, out, TrainSettings(quick=True), device="cpu", parts=sample_parts)


@pytest.fixture(scope="session")
def real_data():
    """Public datasets that may not be redistributed, from a folder beside the checkout."""
    if not REAL_DATA.is_dir():
        pytest.skip("the public datasets are not beside this checkout")
    return REAL_DATA


@pytest.fixture(scope="session")
def round_runs(sample_dataset, sample_run, sample_parts, tmp_path_factory):
    """The folders of two multi-round agents on `sample_dataset`."""
    from trainer.settings import USERS, TrainSettings
    from trainer.training import train

    folder, settings = tmp_path_factory.mktemp("rounds"), TrainSettings(user=USERS["yes-no"])
    runs = {name: settings.but(agent=name, quick=True) for name in ("posterior", "rule")}
    return {
        name: train(sample_dataset, folder / name, own, device="cpu", parts=sample_parts).folder
        for name, own in runs.items()
    }
