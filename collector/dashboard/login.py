"""Logging in and out."""

import sqlalchemy as sa
from flask import (
    Blueprint,
    abort,
    current_app,
    g,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from flask.typing import ResponseReturnValue
from flask_login import LoginManager
from flask_wtf.csrf import CSRFError
from itsdangerous import BadData, URLSafeTimedSerializer
from werkzeug.datastructures import MultiDict

from collector import accounts
from collector.core.database import db
from collector.core.errors import Refused
from collector.dashboard import forms, refusals
from collector.models.accounts import Account

PUBLIC = {"dashboard.login.form", "dashboard.login.enter"}
ENTRANCE_SECONDS = 24 * 3600
TOKEN = "login"  # in the session

blueprint = Blueprint("login", __name__)
manager = LoginManager()
manager.request_loader(lambda _: accounts.logged_in(session.get(TOKEN, "")))


def ask_to_log_in() -> ResponseReturnValue:
    """Remembers the page that was asked for, and what was typed into a form."""
    wanted: str | None = forms.address_asked_for()
    if request.method == "POST":
        sent = forms.SentForm.of_request()
        wanted = sent.page
        # Another site's form comes without the cookie, which a login page would then replace.
        if sent.page and sent.fields and request.headers.get("Sec-Fetch-Site") != "cross-site":
            unsent = _signer("unsent").dumps([sent.page, sent.action, list(sent.fields.lists())])
            return _page(unsent=unsent), 401
    home = url_for("dashboard.home.show")
    return redirect(url_for("dashboard.login.form", next=None if wanted == home else wanted))


@blueprint.route("/login", methods=["GET", "POST"])
def form() -> ResponseReturnValue:
    if request.method != "POST":
        return _page()
    try:
        _log_in(accounts.authenticate(request.form["name"], request.form["password"]))
    except Refused as refusal:
        return _page(str(refusal)), 422
    if unsent := request.form.get("unsent"):
        return _return_to_form(unsent)
    wanted = forms.own_address(request.values.get("next"))
    return redirect(wanted or url_for("dashboard.home.show"), 303)


@blueprint.errorhandler(CSRFError)
def _stale(error: CSRFError) -> ResponseReturnValue:
    if request.endpoint in PUBLIC:
        return _page("This page had expired, or cookies are off. Please log in again."), 400
    return refusals.refused(error)


@blueprint.post("/logout")
def leave() -> ResponseReturnValue:
    accounts.log_out(session.pop(TOKEN))
    db.session.commit()
    return redirect(url_for(".form"), 303)


@blueprint.get("/enter/<ticket>")
def enter(ticket: str) -> ResponseReturnValue:
    try:
        key = _signer("entrance").loads(ticket, max_age=ENTRANCE_SECONDS)
        account = db.session.scalar(sa.select(Account).filter_by(session_key=key))
    except BadData:
        account = None
    _log_in(account or abort(403, "This link has expired. Start the demo again for a new one."))
    return redirect(url_for("dashboard.home.show"))


def entrance_path(account: Account) -> str:
    """A path that logs its visitor in for a day. Only the demo hands one out."""
    return f"/enter/{_signer('entrance').dumps(account.session_key)}"


def _log_in(account: Account) -> None:
    accounts.log_out(session.get(TOKEN, ""))
    session[TOKEN] = accounts.log_in(account)
    db.session.commit()


def _page(error: str = "", unsent: str = "") -> str:
    return render_template(
        "dashboard/login.html",
        error=error,
        unsent=unsent or request.form.get("unsent"),
        wanted=forms.own_address(request.values.get("next")),
    )


def _return_to_form(unsent: str) -> ResponseReturnValue:
    try:
        page, action, fields = _signer("unsent").loads(unsent)
    except BadData:
        return redirect(url_for("dashboard.home.show"), 303)
    g.pop("_login_user", None)  # Flask-Login has noted that nobody is logged in
    sent = forms.SentForm(page, action, MultiDict(dict(fields)))
    message = "You are logged in again. This has not been sent yet."
    return refusals.show_again(sent, "Not sent", message, tone="warn")


def _signer(purpose: str) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(current_app.config["SECRET_KEY"], salt=purpose)
