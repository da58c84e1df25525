"""Researchers' accounts, and the log of what they did."""

import sqlalchemy as sa
from flask import Blueprint, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from collector import accounts
from collector.core.database import db
from collector.core.errors import Refused
from collector.core.text import tidy
from collector.dashboard import login
from collector.dashboard.common import audit, get_or_404, paged, saved
from collector.models.accounts import Account, AuditEntry

blueprint = Blueprint("team", __name__)


@blueprint.get("/accounts")
def listing(**shown: object) -> str:
    everyone = db.session.scalars(sa.select(Account).order_by(Account.name)).all()
    return render_template("dashboard/accounts.html", accounts=everyone, **shown)


@blueprint.post("/accounts")
def add() -> ResponseReturnValue:
    name = tidy(request.form["name"])
    password = accounts.create_account(name)
    audit(f"Created the account {name}")
    db.session.commit()
    return listing(owner=name, password=password)  # never in a cookie, as a flash would be


@blueprint.post("/accounts/<int:account_id>/password")
def reset(account_id: int) -> str:
    account = get_or_404(Account, account_id)
    audit(f"Issued a password for {account.name}")
    password = accounts.issue_password(account.name, kept_login=session[login.TOKEN])
    db.session.commit()
    return listing(owner=account.name, password=password)


@blueprint.post("/accounts/<int:account_id>/remove")
def remove(account_id: int) -> ResponseReturnValue:
    account = get_or_404(Account, account_id)
    if account.id == current_user.id:
        raise Refused("You cannot remove your own account.")
    accounts.remove_account(account.name)
    audit(f"Removed the account {account.name}")
    return saved(url_for(".listing"), f"Removed {account.name}.")


@blueprint.get("/audit")
def log() -> str:
    entries = sa.select(AuditEntry).order_by(AuditEntry.id.desc())
    if sought := tidy(request.args.get("find", "")):
        columns = AuditEntry.actor, AuditEntry.action
        entries = entries.where(sa.or_(*(c.icontains(sought, autoescape=True) for c in columns)))
    return render_template("dashboard/audit.html", page=paged(entries))
