import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from collector.app import create_app
from collector.core.database import db
from collector.core.home import Home
from trainer.errors import InputError


def test_the_migrations_match_the_models(tmp_path, database_url):
    with create_app(tmp_path, database_url).app_context():
        with db.engine.connect() as connection:
            assert compare_metadata(MigrationContext.configure(connection), db.metadata) == []
        db.engine.dispose()


def test_a_newer_database_is_refused(app, tmp_path, database_url):
    with app.app_context(), db.engine.begin() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = 'future'"))
    with pytest.raises(InputError, match="newer Facetalk"):
        create_app(tmp_path / "home", database_url)


def test_a_damaged_database_is_refused(tmp_path):
    (tmp_path / "facetalk.sqlite").write_text("not a database, but long enough to be read" * 9)
    with pytest.raises(InputError, match=r"facetalk\.sqlite: file is not a database"):
        create_app(tmp_path)


def test_sqlite_is_durable_and_private(tmp_path):
    with create_app(tmp_path / "home").app_context():
        pragmas = ("journal_mode", "synchronous", "foreign_keys")
        assert [db.session.scalar(sa.text(f"PRAGMA {name}")) for name in pragmas] == ["wal", 2, 1]
    assert stat.S_IMODE((tmp_path / "home").stat().st_mode) == 0o700


def test_each_installation_has_one_key_of_its_own(tmp_path):
    def key(name):
        home = Home(tmp_path / name)
        home.create()
        return home.signing_key()

    with ThreadPoolExecutor(8) as pool:
        keys = list(pool.map(key, ["one"] * 7 + ["other"]))
    assert len(set(keys[:7])) == 1 and keys[7] != keys[0]
