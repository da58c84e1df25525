"""What every response shares: security headers, and errors as pages."""

from flask import Flask, Response, current_app, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import DBAPIError
from werkzeug.exceptions import HTTPException

from collector.core.damage.finding import Damaged, blame, damage_met
from collector.core.database import db, is_damage
from collector.tasks.set_aside import set_aside
from collector.web import guards
from trainer import limits
from trainer.common.wording import counted
from trainer.errors import InputError

DAMAGED_TASKS_IN_A_ROW = 3  # each try sets aside all whose damage is in one column
_POLICY = {
    "default-src": "'self'",
    "base-uri": "'none'",
    "form-action": "'self'",
    "object-src": "'none'",
}
_PLAINER = {
    400: "Something that this needs was left out or not chosen.",
    404: "There is nothing at this address. It may be mistyped, or what was here was deleted.",
    405: "This address cannot be opened like that. Go back, and use the page's own buttons.",
    413: "That is more than can be sent at once.",
}


def content_policy(**changes: str) -> str:
    """The content security policy, with directives such as `form_action` replaced."""
    policy = _POLICY | {name.replace("_", "-"): value for name, value in changes.items()}
    return "; ".join(f"{name} {value}" for name, value in policy.items())


_FRAMEABLE, _NOT_FRAMEABLE = content_policy(), content_policy(frame_ancestors="'none'")


def install(app: Flask) -> None:
    app.config["MAX_CONTENT_LENGTH"] = limits.FORM_BYTES
    guards.install(app)
    app.add_template_global(static)
    app.add_template_global(is_dashboard)
    app.add_template_filter(counted)
    app.after_request(_add_headers)
    for kind in (InputError, DBAPIError, HTTPException):
        app.register_error_handler(kind, _error_page)
    app.register_error_handler(Exception, _after_damage)


def static(name: str) -> str:
    """A static file's address, at a tenth of what `url_for` costs."""
    return f"{request.script_root}/static/{name}"


def is_dashboard() -> bool:
    return "dashboard" in request.blueprints


def _add_headers(response: Response) -> Response:
    # Platforms show workers' pages in a frame. Those pages use no cookie that a frame could abuse.
    headers = response.headers
    headers.setdefault("Content-Security-Policy", _NOT_FRAMEABLE if is_dashboard() else _FRAMEABLE)
    headers.setdefault("Cache-Control", "no-store")
    headers.add("Referrer-Policy", "same-origin")  # a worker's address is their credential
    headers.add("X-Content-Type-Options", "nosniff")
    return response


def explain(error: Exception) -> tuple[str, str, int]:
    """A title, a message and a status."""
    if isinstance(error, DBAPIError):
        current_app.logger.error("The database failed: %s", error)
        if is_damage(error):
            return "Out of order", "The database is damaged, and must be restored.", 503
        return "Not saved", "The server could not save that. Please try again.", 503
    if isinstance(error, Damaged):
        current_app.logger.error("%s", error, exc_info=error.__cause__)  # it may be innocent
        return "Out of order", str(error), 503
    if isinstance(error, HTTPException):
        status = error.code or 500
        stock = error.description == type(error).description
        return error.name, (stock and _PLAINER.get(status)) or str(error.description), status
    return "That is not possible", str(error), 422


def _after_damage(error: Exception) -> ResponseReturnValue:
    """A worker whose task is damaged gets another. Any other page names the row."""
    damaged = blame(error)
    if request.blueprint == "work":
        for _ in range(DAMAGED_TASKS_IN_A_ROW):
            set_aside(damage_met())
            db.session.commit()
            try:
                return current_app.dispatch_request()
            except Exception as again:
                damaged = blame(again)
    return current_app.handle_user_exception(damaged)


def _error_page(error: Exception) -> ResponseReturnValue:
    db.session.rollback()
    title, message, status = explain(error)
    return render_template("error.html", title=title, message=message), status
