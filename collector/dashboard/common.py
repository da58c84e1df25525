"""What the researchers' views share."""

from typing import Any, TypeVar

import sqlalchemy as sa
from flask import abort
from flask_login import current_user
from flask_sqlalchemy.pagination import Pagination
from pydantic import ValidationError

from collector import accounts
from collector.database import Record, db

PAGE_SIZE = 50
LARGEST_ID = 2**31 - 1

R = TypeVar("R", bound=Record)


def get_or_404(model: type[R], record_id: int) -> R:
    return (db.session.get(model, record_id) if record_id <= LARGEST_ID else None) or abort(404)


def paged(query: sa.Select[Any]) -> Pagination:
    return db.paginate(query, per_page=PAGE_SIZE, error_out=False)


def field_errors(invalid: ValidationError) -> dict[str, str]:
    """What is wrong with each field of a form; under "", with the form as a whole."""
    return {
        "".join(map(str, error["loc"])): error["msg"].removeprefix("Value error, ")
        for error in invalid.errors()
    }


def audit(action: str) -> None:
    accounts.audit(current_user.name, action)
