import pytest

from tests.standins.mturk import MTurkStandIn
from tests.standins.prolific import ProlificStandIn


def serving(stand_in, monkeypatch):
    for name, value in stand_in.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("collector.recruiters.base.THROTTLE_PAUSES", (0, 0, 0))
    with stand_in:
        yield stand_in


@pytest.fixture
def prolific(monkeypatch):
    yield from serving(ProlificStandIn(), monkeypatch)


@pytest.fixture
def mturk(monkeypatch):
    yield from serving(MTurkStandIn(), monkeypatch)
