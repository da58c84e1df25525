"""Researchers, and the record of what they decided."""

import time

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from collector.core.database import Base, Record


class Account(Record):
    __tablename__ = "account"

    name: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]
    session_key: Mapped[str] = mapped_column(
        unique=True
    )  # in the demo's link, until a new password

    is_authenticated = True  # what Flask-Login asks of a user


class Login(Base):
    """A browser that is logged in. Its cookie holds the token."""

    __tablename__ = "login"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("account.id", ondelete="CASCADE"))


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
