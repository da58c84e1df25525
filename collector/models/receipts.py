"""The dashboard's forms that have been carried out."""

import time

from sqlalchemy.orm import Mapped, mapped_column

from collector.core.database import Base


class Receipt(Base):
    """Written in the same transaction as what the form did."""

    __tablename__ = "receipt"

    request: Mapped[str] = mapped_column(primary_key=True)  # a hash of the form and its content
    form: Mapped[str] = mapped_column(index=True)  # a hash of the form's key alone
    at: Mapped[float] = mapped_column(default=time.time, index=True)
    answer: Mapped[str | None]  # encrypted, so that only a repeat of the request can read it
