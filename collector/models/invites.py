"""Links that let people into a campaign without a platform."""

import secrets

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from collector.core.database import Record
from collector.models.payments import Launch
from collector.models.workers import Worker


class Invite(Record):
    __tablename__ = "invite"
    __table_args__ = (UniqueConstraint("launch_id", "worker_id"),)

    launch_id: Mapped[int] = mapped_column(ForeignKey("launch.id"))
    token: Mapped[str] = mapped_column(unique=True, default=lambda: secrets.token_urlsafe(16))
    worker_id: Mapped[int | None] = mapped_column(ForeignKey("worker.id"))  # None: open to anyone
    holds_place: Mapped[bool] = mapped_column(default=False)  # reserved, and not yet taken up

    launch: Mapped[Launch] = relationship()
    worker: Mapped[Worker | None] = relationship()

    @property
    def name(self) -> str:
        return self.worker.external_id if self.worker else "anyone"
