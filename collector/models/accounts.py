"""Researchers, and the record of what they decided."""

import time

from sqlalchemy.orm import Mapped, mapped_column

from collector.database import Record


class Account(Record):
    __tablename__ = "account"

    name: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]
    session_key: Mapped[str] = mapped_column(unique=True)  # a new password ends old sessions

    # What Flask-Login asks of a user.
    is_active = is_authenticated = True

    def get_id(self) -> str:
        return self.session_key


class LoginAttempt(Record):
    """A try at a password that has not proved right."""

    __tablename__ = "login_attempt"

    name: Mapped[str] = mapped_column(index=True)
    at: Mapped[float] = mapped_column(default=time.time)


class AuditEntry(Record):
    __tablename__ = "audit_entry"

    at: Mapped[float] = mapped_column(default=time.time)
    actor: Mapped[str]  # an account's name, or "command line"
    action: Mapped[str]
