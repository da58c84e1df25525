"""Checks on the requests that anyone can make, before they reach a view."""

import logging
import re

import sqlalchemy as sa
from flask import Flask, Response, abort, request
from werkzeug.exceptions import TooManyRequests

from collector.core.database import db
from collector.models.invites import Invite
from collector.models.payments import Launch
from collector.models.workers import Submission
from collector.web.throttle import Throttle
from trainer import limits

_WITH_LINK = re.compile(r"/(?:work|join|arrive|enter)/([^/\s]+)")  # which is a credential
_WRONG, _SERVED = (400, 403, 404), (200, 204, 302, 303, 422)


def install(app: Flask) -> None:
    throttle = Throttle()

    @app.before_request
    def admit() -> None:
        if (link := _link()) is not None:
            if "\0" in link:  # PostgreSQL cannot even look for it
                abort(404)
            throttle.admit(request.remote_addr or "", link, lambda: _exists(link))
            # Read now, or a slow connection would hold the database's lock while it sends.
            request.max_content_length = limits.WORKER_FORM_BYTES
            _ = request.form

    @app.after_request
    def count(response: Response) -> Response:
        if (link := _link()) is not None:
            status = response.status_code
            if status in _WRONG or (status == 422 and not link):
                throttle.note_wrong(request.remote_addr or "")
            elif link and status in _SERVED and request.method != "OPTIONS":
                throttle.note_real(link)
        return response

    app.register_error_handler(TooManyRequests, lambda error: error.get_response())  # no page
    app.logger.addFilter(_without_links)


def _link() -> str | None:
    """The secret in the request's address; "" for a try at a password; otherwise None."""
    path = request.path
    if found := _WITH_LINK.match(path):
        return found[1]
    return "" if path == "/login" and request.method == "POST" else None


def _exists(link: str) -> bool:
    """One read of three indexes, which takes no lock."""
    known = (sa.exists().where(key == link) for key in (Submission.token, Invite.token, Launch.key))
    with db.engine.connect() as connection:
        return connection.scalars(sa.select(sa.or_(*known))).one()


def _without_links(record: logging.LogRecord) -> bool:
    """Flask names the address of a request that fails."""
    record.msg = _WITH_LINK.sub(lambda found: found[0].replace(found[1], "..."), str(record.msg))
    return True
