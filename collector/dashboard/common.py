"""What the researchers' views share."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, TypeVar

import sqlalchemy as sa
from flask import Response, abort, flash, redirect, request
from flask.typing import ResponseReturnValue
from flask_login import current_user
from flask_sqlalchemy.pagination import Pagination
from pydantic import ValidationError

from collector import accounts
from collector.core.damage import finding
from collector.core.database import Record, db
from collector.core.errors import as_sentence
from collector.core.tables import FORMATS
from trainer.errors import InputError, problems

PAGE_SIZE = 50
LARGEST_ID = 2**31 - 1

R = TypeVar("R", bound=Record)


def get_if_there(model: type[R], number: int) -> R | None:
    """For deleting, where a second tab may have come first."""
    return db.session.get(model, number) if number <= LARGEST_ID else None


def get_or_404(model: type[R], number: int) -> R:
    return get_if_there(model, number) or abort(404)


def saved(page: str, message: str = "") -> ResponseReturnValue:
    """Commit what a form did, say so, and go on to a page."""
    db.session.commit()
    if message:
        flash(message)
    return redirect(page, 303)


def paged(query: sa.Select[Any]) -> Pagination:
    page = min(request.args.get("page", 1, type=int), LARGEST_ID)
    return db.paginate(query, page=page, per_page=PAGE_SIZE, error_out=False)


@contextmanager
def noting(errors: dict[str, str]) -> Iterator[None]:
    """Note what is wrong with each field of a form; under "", with the form as a whole."""
    try:
        yield
    except ValidationError as invalid:
        errors.update({field: as_sentence(cause) for field, cause in problems(invalid).items()})
    except InputError as refusal:
        db.session.rollback()
        errors[""] = str(refusal)


def download_of(pieces: Iterator[str], name: str, file_format: str) -> Response:
    """A file has no place to name the damaged rows that it lacks, so the next page does."""
    if found := finding.damage_met():
        lacks = f"The download {name}.{file_format} lacks whatever needs a damaged row."
        flash(f"{lacks} {finding.in_words(found)}", "warn")
        name += "-incomplete"
    return Response(
        pieces,
        mimetype=FORMATS[file_format],
        headers={"Content-Disposition": f"attachment; filename={name}.{file_format}"},
    )


def audit(action: str) -> None:
    accounts.audit(current_user.name, action)


def moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"


def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    amount = f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60} min"
    return (f"{seconds:.0f} s" if seconds < 90 else amount).replace(" ", "\N{NO-BREAK SPACE}")
