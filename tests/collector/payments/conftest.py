from contextlib import contextmanager, nullcontext

import pytest
from click.testing import CliRunner

from collector.__main__ import main
from collector.app import create_app
from collector.core.database import db
from collector.models.payments import Launch
from collector.sentences import voice
from collector.work.paraphrase import creating as writing
from collector.work.validation import creating as voting
from tests.collector.databases import DATABASES, fresh_database
from tests.collector.payments.lab import PUBLIC_URL, Lab
from tests.collector.people import rows
from tests.standins.mturk import MTurkStandIn
from tests.standins.prolific import ProlificStandIn

STAND_INS = {"prolific": ProlificStandIn, "mturk": MTurkStandIn}


def remembered(function):
    results = []

    def first_result(*arguments):
        if not results:
            results.append(function(*arguments))
        return results[0]

    return first_result


# Wording the practice round takes most of a draft's making, and has no bearing on money.
WORDING = {
    (module, name): remembered(getattr(module, name))
    for module, name in [
        (voice, "Phrasebook"),
        (voting, "make_gold"),
        (writing, "briefing"),
    ]
}


@pytest.fixture(scope="module", params=DATABASES)
def shared_app(request, tmp_path_factory):
    """One app for a module's tests, since a new one compiles every query and page again."""
    with fresh_database(request.param) as url:
        app = create_app(tmp_path_factory.mktemp("home"), url)
        app.testing = True
        yield app
        with app.app_context():
            db.engine.dispose()


@pytest.fixture
def app(shared_app, monkeypatch):
    with shared_app.app_context():
        monkeypatch.setenv("DATABASE_URL", db.engine.url.render_as_string(hide_password=False))
        for table in reversed(db.metadata.sorted_tables):
            db.session.execute(table.delete())
        db.session.commit()
    return shared_app


@pytest.fixture
def stand_in(monkeypatch):
    """Starts a platform's stand-in, and points the real client at it."""

    def start(recruiter):
        platform = STAND_INS[recruiter]()
        for name, value in platform.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("collector.recruiters.base.THROTTLE_PAUSES", (0, 0, 0))
        return platform

    return start


@pytest.fixture
def prolific(stand_in):
    with stand_in("prolific") as platform:
        yield platform


@pytest.fixture
def mturk(stand_in):
    with stand_in("mturk") as platform:
        yield platform


@pytest.fixture
def open_lab(app, collect, stand_in, monkeypatch):
    """A lab whose books are checked when it closes."""
    for (module, name), function in WORDING.items():
        monkeypatch.setattr(module, name, function)

    @contextmanager
    def open_lab(recruiter):
        with stand_in(recruiter) if recruiter in STAND_INS else nullcontext() as platform:
            lab = Lab(app, collect, monkeypatch, recruiter, platform)
            yield lab
            if lab.campaign and rows(lab.app, Launch, campaign_id=lab.campaign.id):
                lab.check_books()
                with lab.transaction() as launch:
                    launch.due_at = None  # its stand-in is about to go

    return open_lab


@pytest.fixture(params=list(STAND_INS))
def lab(request, open_lab):
    with open_lab(request.param) as lab:
        yield lab


@pytest.fixture
def prolific_lab(open_lab):
    with open_lab("prolific") as lab:
        yield lab


@pytest.fixture
def mturk_lab(open_lab):
    with open_lab("mturk") as lab:
        yield lab


@pytest.fixture
def link_lab(open_lab):
    with open_lab("link") as lab:
        yield lab


@pytest.fixture
def run(app, monkeypatch):
    monkeypatch.setenv("FACETALK_HOME", str(app.config["HOME"].folder))
    monkeypatch.setenv("FACETALK_PUBLIC_URL", PUBLIC_URL)

    def run(line, *more, fails=False, **options):
        result = CliRunner().invoke(main, [*line.split(), *map(str, more)], **options)
        assert isinstance(result.exception, SystemExit) if fails else not result.exception, result
        return result

    return run
