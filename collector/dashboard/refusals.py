"""Shows why a form was refused in that form, with what was typed. A view only has to raise."""

from urllib.parse import urlsplit

from flask import Blueprint, current_app, render_template, request, session
from flask.typing import ResponseReturnValue
from flask_login import current_user
from flask_wtf.csrf import CSRFError, generate_csrf
from pydantic import ValidationError
from sqlalchemy.exc import DBAPIError
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import HTTPException
from werkzeug.test import EnvironBuilder

from collector.core.damage.finding import blame, damage_met
from collector.core.damage.leaving_out import leaving_out_damage
from collector.core.database import db
from collector.core.errors import in_sentences
from collector.dashboard import forms
from collector.dashboard.refilling import refill
from collector.web import responses
from trainer.errors import InputError

STALE = "Your login changed while this page was open, so nothing was done. Please send it again."


def install(blueprint: Blueprint) -> None:
    for kind in (InputError, ValidationError, DBAPIError, HTTPException):
        blueprint.register_error_handler(kind, refused)


def refused(error: Exception) -> ResponseReturnValue:
    db.session.rollback()
    if isinstance(error, ValidationError):
        error = blame(error) if damage_met() else InputError(in_sentences(error))
    title, message, status = responses.explain(error)
    if not _logged_in():
        return render_template("error.html", title=title, message=message), status
    if request.method != "POST":
        return show_again(forms.SentForm(None, "", MultiDict()), title, message), status
    form = forms.SentForm.of_request()
    if isinstance(error, CSRFError) and form.page:
        message = STALE
    if form.page and request.mimetype == "multipart/form-data":
        message = f"{message.rstrip('.')}. Choose the files again."
    return show_again(form, title, message), status


def show_again(form: forms.SentForm, title: str, message: str, tone: str = "bad") -> str:
    """The form's page as it is now, with the form filled in; failing that, a page with `title`."""
    if html := form.page and _draw(form.page):
        return refill(html, form, message, tone)
    return render_template(
        "dashboard/refused.html", title=title, message=message, tone=tone, typed=form.fields
    )


def _logged_in() -> bool:
    try:
        return current_user.is_authenticated
    except DBAPIError:  # the very error that is being reported
        return False


def _draw(address: str) -> str | None:
    parts = urlsplit(address)
    path = parts.path.removeprefix(request.script_root)
    environ = EnvironBuilder(path, request.root_url, parts.query).get_environ()
    generate_csrf()  # now, since changes to the inner request's session are not saved
    outer = dict(session)
    with current_app.request_context(environ):
        session.update(outer)
        if not responses.is_dashboard() or request.blueprint == "dashboard.login":
            return None
        try:
            page = leaving_out_damage(current_app.dispatch_request)
        except (HTTPException, InputError, DBAPIError):
            db.session.rollback()
            return None
        response = current_app.make_response(page)
        if response.mimetype != "text/html" or response.location:
            return None
        return response.get_data(as_text=True)
