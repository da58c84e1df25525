"""The names under which people are paid through links."""

import unicodedata

from sqlalchemy import select

from collector.core.database import db
from collector.models.payments import Payment, PaymentState
from collector.models.workers import Worker


def name_key(name: str) -> str:
    """The same for every way of typing a name: any case, spacing or composition of accents."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def is_guest(payment: Payment) -> bool:
    """Whoever comes through an open link goes by their completion code."""
    return payment.worker.external_id == payment.reference


def is_taken(payment: Payment) -> bool:
    """Whether others have as many places under this payee's name as one person may have."""
    unearned = [PaymentState.WORKING, PaymentState.VOID, PaymentState.REJECTED]
    has_earned = Payment.state.not_in(unearned)  # so that a damaged state counts as earned
    guest_at_work = (Payment.state == PaymentState.WORKING) & (
        Payment.reference == Worker.external_id
    )
    others = select(Payment.payee).join(Worker).where(has_earned | guest_at_work)
    others = others.where(Payment.launch_id == payment.launch_id, Worker.id != payment.worker_id)
    names = [name_key(name) for name in db.session.scalars(others)]
    return names.count(name_key(payment.payee)) >= payment.launch.bundles_per_worker
