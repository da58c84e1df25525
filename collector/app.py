"""The application factory."""

import os
from pathlib import Path

from flask import Flask

from collector import dashboard
from collector.core import database
from collector.core.home import DEFAULT_HOME, Home
from collector.pages import arrive, finish, work
from collector.web import proxy, responses
from collector.work import kinds

# Reached with a token in the address, and never with a login.
WORKER_BLUEPRINTS = [arrive.blueprint, work.blueprint, finish.blueprint]


def create_app(home: Path | str = DEFAULT_HOME, database_url: str | None = None) -> Flask:
    """The app for the installation in `home`. Without `database_url`, its database is there too."""
    files = Home(Path(home).resolve())
    files.create()
    public_url = os.environ.get("FACETALK_PUBLIC_URL", "").rstrip("/")
    app = Flask("collector")
    app.config.update(
        HOME=files,
        PUBLIC_URL=public_url or None,
        SECRET_KEY=files.signing_key(),
        SESSION_COOKIE_NAME="facetalk",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=public_url.startswith("https:"),
    )
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    database.connect(app, database_url or files.database_url)
    proxy.install(app)
    responses.install(app)
    kinds.install(app)
    dashboard.install(app)
    for blueprint in WORKER_BLUEPRINTS:
        app.register_blueprint(blueprint)
    return app
