import pytest

from collector import library
from collector.core.database import db
from collector.models.campaigns import CampaignState
from collector.work.study import creating
from collector.work.study.creating import create_study
from collector.work.study.settings import StudySettings
from tests.collector.work.study.people import Participant
from trainer.settings import TrainSettings
from trainer.training import train

NAMES = ["learned-agent", "rule-agent", "hasty-agent"]
_simulations = {}


@pytest.fixture(scope="session")
def run_folders(sample_dataset, sample_run, sample_parts, tmp_path_factory):
    """The learned agent, one that asks until it knows three facets, and one that needs one."""
    folders = [sample_run.folder]
    for facets in (3, 1):
        own = TrainSettings(
            agent="tests.own_agents:Rule", quick=True, config={"enough_facets": facets}
        )
        out = tmp_path_factory.mktemp("rule") / "run"
        folders.append(train(sample_dataset, out, own, device="cpu", parts=sample_parts).folder)
    return dict(zip(NAMES, folders, strict=True))


@pytest.fixture
def agents(app, run_folders, monkeypatch):
    """Adds the runs to the app. Each is simulated once for all tests."""
    simulate_run = creating.simulate_run

    def remembered(run, *choices):
        key = run.fingerprint, repr(choices)
        _simulations[key] = _simulations.get(key) or simulate_run(run, *choices)
        return _simulations[key]

    monkeypatch.setattr(creating, "simulate_run", remembered)
    monkeypatch.setattr("collector.work.validation.creating.GOLD_QUESTIONS", 0)
    with app.app_context():
        for name, folder in run_folders.items():
            library.add_run(folder, name)
        db.session.commit()


@pytest.fixture
def open_study(app, agents):
    """Returns the campaign of a new study, open without a recruiter unless it is a `draft`."""

    def open_study(draft=False, **settings):
        defaults = {"name": "Dinner", "contact": "the lab", "runs": NAMES[:2], "seed": 0}
        defaults |= {"dialogues": 12, "dialogues_per_worker": 2, "gold_per_bundle": 0}
        with app.app_context():
            chosen = StudySettings(simulated_dialogues=200, **defaults | settings)
            campaign = create_study(chosen).campaign
            if not draft:
                campaign.state = campaign.validation.state = CampaignState.OPEN
            db.session.commit()
            return campaign

    return open_study


@pytest.fixture
def join(app):
    """A worker who has consented, and is looking at their first history."""
    return lambda campaign, name: Participant(app, campaign, name).consent()
