"""Logging in and out."""

import sqlalchemy as sa
from flask import Blueprint, abort, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, login_user, logout_user
from itsdangerous import BadData, URLSafeTimedSerializer

from collector import accounts
from collector.database import db
from collector.errors import Refused
from collector.models.accounts import Account

PUBLIC = {"dashboard.login.form", "dashboard.login.enter"}
ENTRANCE_SECONDS = 24 * 3600

blueprint = Blueprint("login", __name__)
manager = LoginManager()
manager.unauthorized_handler(lambda: redirect(url_for("dashboard.login.form")))


@blueprint.route("/login", methods=["GET", "POST"])
def form() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("dashboard/login.html")
    try:
        login_user(accounts.authenticate(request.form["name"], request.form["password"]))
    except Refused as refusal:
        return render_template("dashboard/login.html", error=refusal), 422
    return redirect(url_for("dashboard.home.show"), 303)


@blueprint.post("/logout")
def leave() -> ResponseReturnValue:
    logout_user()
    return redirect(url_for(".form"), 303)


@blueprint.get("/enter/<ticket>")
def enter(ticket: str) -> ResponseReturnValue:
    try:
        account = _by_session_key(_tickets().loads(ticket, max_age=ENTRANCE_SECONDS))
    except BadData:
        account = None
    login_user(account or abort(403, "This link has expired. Start the demo again for a new one."))
    return redirect(url_for("dashboard.home.show"))


def entrance_path(account: Account) -> str:
    """A path that logs its visitor in for a day. Only the demo hands one out."""
    return f"/enter/{_tickets().dumps(account.session_key)}"


def _tickets() -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(current_app.config["SECRET_KEY"], salt="entrance")


def _by_session_key(key: str) -> Account | None:
    return db.session.scalar(sa.select(Account).filter_by(session_key=key))


manager.user_loader(_by_session_key)
