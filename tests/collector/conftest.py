import time

import pytest

from collector import accounts, library
from collector.app import create_app
from collector.core.database import db
from collector.core.home import Home
from collector.models.campaigns import CampaignState
from collector.tasks.places import time_out
from collector.work.paraphrase.creating import create_collection
from collector.work.paraphrase.settings import CollectionSettings
from tests.collector.browser import chromium, live_server, open_page  # noqa: F401
from tests.collector.databases import database_url  # noqa: F401
from tests.collector.jobs.running import jobs_held, jobs_inline  # noqa: F401
from tests.collector.people import Researcher, Visitor
from tests.collector.shortcuts import create_tables, shared_pages_and_cheap_passwords  # noqa: F401


@pytest.fixture
def app(tmp_path, database_url):  # noqa: F811
    home = Home(tmp_path / "home")
    home.create()
    create_tables(database_url or home.database_url)
    app = create_app(home.folder, database_url)
    app.testing = True
    yield app
    with app.app_context():
        db.engine.dispose()


@pytest.fixture
def collect(app, sample_dataset, monkeypatch):
    """Opens a collection on the sample catalog, and returns its paraphrase campaign."""
    monkeypatch.setattr(
        "collector.work.validation.creating.GOLD_QUESTIONS", 16
    )  # they take most of the time

    def collect(dataset=sample_dataset, **settings):
        with app.app_context():
            stored = library.add_dataset(dataset.folder, dataset.folder.name)
            defaults = {"name": "Dinner", "contact": "the lab", "dialogues": 5, "seed": 0}
            defaults |= {"dataset": stored.fingerprint, "gold_per_bundle": 0}
            campaign = create_collection(CollectionSettings(**defaults | settings))
            campaign.state = campaign.validation.state = CampaignState.OPEN
            db.session.commit()
            return campaign

    return collect


@pytest.fixture
def arrive(app):
    """A worker who has consented and practised, and is looking at their first task."""
    return lambda campaign, name: Visitor(app, campaign, name).get_ready()


@pytest.fixture
def stay_away(app, monkeypatch):
    def stay_away():
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + 3600)
        with app.app_context():
            assert time_out()
            db.session.commit()

    return stay_away


@pytest.fixture
def researcher(app):
    with app.app_context():
        password = accounts.create_first_account()
        db.session.commit()
    return Researcher(app).log_in(accounts.FIRST_ACCOUNT, password)
