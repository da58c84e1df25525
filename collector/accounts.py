"""Researchers' accounts, their logins, and the audit log."""

import hashlib
import re
import secrets
import time

import sqlalchemy as sa
from werkzeug.security import check_password_hash, generate_password_hash

from collector.core.database import db, insert_once
from collector.core.errors import Refused
from collector.models.accounts import Account, AuditEntry, Login, LoginAttempt
from trainer import limits

FIRST_ACCOUNT = "admin"
ATTEMPTS, ATTEMPT_MINUTES = 10, 15


def create_first_account() -> str | None:
    """Its password, or None if there are accounts already."""
    if db.session.scalar(sa.select(Account.id).limit(1)):
        return None
    password, secret_fields = _new_password()
    return password if insert_once(Account, name=FIRST_ACCOUNT, **secret_fields) else None


def create_account(name: str) -> str:
    """Its password."""
    if db.session.scalar(sa.select(Account.id).filter_by(name=_normal(name))):
        raise Refused(f"There is an account {name!r} already.")
    return issue_password(name)


def issue_password(name: str, kept_login: str = "") -> str:
    """Give the account `name` a new password, creating it if need be. Its other logins end."""
    name = _normal(name)
    if not name:
        raise Refused("An account needs a name.")
    password, secret_fields = _new_password()
    if not insert_once(Account, name=name, **secret_fields):
        db.session.execute(sa.update(Account).filter_by(name=name).values(**secret_fields))
    own = Login.account_id.in_(sa.select(Account.id).filter_by(name=name))
    db.session.execute(sa.delete(Login).where(own, Login.token_hash != _hashed(kept_login)))
    db.session.execute(sa.delete(LoginAttempt).filter_by(name=name))
    return password


def remove_account(name: str) -> None:
    removal = sa.delete(Account).filter_by(name=_normal(name)).returning(Account.id)
    if db.session.scalar(removal) is None:
        raise Refused(f"There is no account {name!r}.")


def authenticate(name: str, password: str) -> Account:
    """Commits the attempt before it checks it, so that simultaneous guesses are counted too."""
    name = _normal(name)
    stale = LoginAttempt.at < time.time() - 60 * ATTEMPT_MINUTES
    db.session.execute(sa.delete(LoginAttempt).where(stale))
    db.session.add(LoginAttempt(name=name))
    db.session.commit()
    attempts = sa.select(sa.func.count()).where(LoginAttempt.name == name)
    if db.session.scalars(attempts).one() > ATTEMPTS:
        raise Refused(f"Too many attempts. Try again in {ATTEMPT_MINUTES} minutes.")
    account = db.session.scalar(sa.select(Account).filter_by(name=name))
    if account is None or not check_password_hash(account.password_hash, password.strip()):
        raise Refused("That name and password do not match.")
    db.session.execute(sa.delete(LoginAttempt).filter_by(name=name))
    db.session.commit()
    return account


def log_in(account: Account) -> str:
    """The token of a new login."""
    token = secrets.token_urlsafe(24)
    db.session.add(Login(token_hash=_hashed(token), account_id=account.id))
    return token


def logged_in(token: str) -> Account | None:
    return db.session.scalar(sa.select(Account).join(Login).filter_by(token_hash=_hashed(token)))


def log_out(token: str) -> None:
    db.session.execute(sa.delete(Login).filter_by(token_hash=_hashed(token)))


def audit(actor: str, action: str) -> None:
    db.session.add(AuditEntry(actor=actor, action=action))


def _normal(name: str) -> str:
    if len(name) > limits.NAME_LENGTH or re.search(r"[\0\x1a]", name):
        raise Refused(f"A name is text of up to {limits.NAME_LENGTH} characters.")
    return name.strip().casefold()


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _new_password() -> tuple[str, dict[str, str]]:
    password = secrets.token_urlsafe(15)
    hashed = generate_password_hash(password)
    return password, {"password_hash": hashed, "session_key": secrets.token_hex(16)}
