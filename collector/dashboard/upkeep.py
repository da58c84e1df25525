"""Renaming and deleting, which datasets and runs have in common."""

from collections.abc import Callable

from flask import flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from collector import library
from collector.dashboard.common import get_if_there, saved
from collector.library import naming
from collector.library.finding import S
from collector.models.library import Stored


def rename(stored: Stored, page: str) -> ResponseReturnValue:
    naming.rename(stored, request.form.get("name", ""), current_user.name)
    return saved(page, f"It is now called “{stored.name}”.")


def delete(model: type[S], number: int, how: Callable[[S, str], str]) -> ResponseReturnValue:
    """`how` deletes it for an actor, and says what it deleted."""
    if stored := get_if_there(model, number):
        deleted = how(stored, current_user.name)
        library.remove_deleted()
        flash(f"Deleted {deleted}.")
    else:
        flash(f"That {model.__tablename__} had already been deleted.")
    return redirect(url_for(".listing"), 303)
