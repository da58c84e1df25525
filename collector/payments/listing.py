"""One reading of a platform's submissions, and what could not be read."""

import random
import time
from dataclasses import dataclass, field

import sqlalchemy as sa

from collector.core.database import db
from collector.models.payments import Launch, Payment, PaymentState
from collector.payments.attempts import attempt_each
from collector.recruiters.base import Platform, Submission

WATCH_SECONDS = 30 * 24 * 3600  # how long a late approval is looked for; MTurk allows no later one
NOT_ASKED = "The platform is not answering."


@dataclass
class Listing:
    rows: dict[tuple[str, str], Submission] = field(default_factory=dict)  # by id and worker
    posting_of: dict[str, str] = field(default_factory=dict)  # by a submission's id
    failures: dict[str, str] = field(default_factory=dict)  # of the postings not read whole

    @property
    def problem(self) -> str | None:
        return next(iter(self.failures.values()), None)

    def row_of(self, payment: Payment) -> Submission | None:
        return self.rows.get((payment.reference, payment.payee))

    def hides(self, payment: Payment) -> str | None:
        """Why its submission may be on the platform although it is not in this listing."""
        if payment.reference in self.posting_of:
            return None
        return self.failures.get(payment.posting_id) if payment.posting_id else self.problem


def read(launch: Launch, platform: Platform) -> Listing:
    listing, postings = Listing(), list(_postings_to_read(launch, platform))

    def read_posting(posting_id: str) -> None:
        for row in platform.submissions(posting_id):
            listing.rows[row.id, row.worker_id], listing.posting_of[row.id] = row, posting_id

    random.shuffle(postings)
    outcomes = attempt_each(postings, read_posting)
    for posting_id in postings:
        if failure := outcomes.get(posting_id, NOT_ASKED):
            listing.failures[posting_id] = failure
    return listing


def watched(launch: Launch) -> sa.Select[str | None]:
    """The postings of the payments that a researcher may yet approve on the platform's site."""
    recent = Payment.changed_at > time.time() - WATCH_SECONDS
    return (
        sa.select(Payment.posting_id).filter_by(launch_id=launch.id, approved=False).where(recent)
    )


def _postings_to_read(launch: Launch, platform: Platform) -> set[str]:
    """Even in a filled one, a submission that was given up or rejected can still be approved."""
    rejected = set(db.session.scalars(watched(launch).filter_by(state=PaymentState.REJECTED)))
    return {
        offer.posting_id
        for offer in launch.offers
        if offer.posting_id
        and (not offer.filled or platform.rules.pays_lapsed or offer.posting_id in rejected)
    }
