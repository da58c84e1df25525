"""The rounds in which launches are synced, paid and kept recruiting. Any process may run them.

Claiming a launch only saves two processes from doing the same work. Nothing goes wrong if a claim
runs out in the middle of a round, since each step checks again under the launch's lock.
"""

import time

import sqlalchemy as sa
from flask import current_app

from collector.core.database import db
from collector.models.campaigns import CampaignState
from collector.models.payments import SETTLED, Launch, Payment, PaymentState
from collector.payments import invites, ledger, listing, paying, recruiting, syncing
from collector.payments.attempts import UNEXPECTED, attempt
from collector.payments.locking import changing
from collector.recruiters.base import PlatformError

ROUND_SECONDS = 20
WATCHING_ROUND_SECONDS = 3600
CLAIM_SECONDS = 180  # how long a killed process delays its launch
UNSETTLED = tuple(state for state in PaymentState if state not in SETTLED)


def run_outbox() -> None:
    """Give a round to each launch that is due one."""
    started = time.time()
    while launch := _claim(started):
        try:
            problem = run_round(launch)
        except Exception:  # one campaign's fault must not keep the others from paying
            db.session.rollback()
            current_app.logger.exception("Paying campaign %s failed", launch.campaign_id)
            problem = UNEXPECTED
        with changing(launch):
            launch.problem, launch.busy_until = problem, 0
            if launch.due_at != 0:  # otherwise someone asked for another round meanwhile
                launch.due_at = _next_round(launch)


def run_now() -> dict[int, str]:
    """A round for every launch that is not wound up. Returns each campaign's problem, if any."""
    db.session.execute(sa.update(Launch).where(Launch.due_at.is_not(None)).values(due_at=0))
    db.session.commit()
    run_outbox()
    failed = sa.select(Launch.campaign_id, Payment.id, Payment.failure).join_from(Payment, Launch)
    failed = failed.where(Payment.failure.is_not(None), Launch.due_at.is_not(None))
    troubled = sa.select(Launch.campaign_id, Launch.problem).where(Launch.problem.is_not(None))
    return {
        row.campaign_id: f"Payment {row.id}: {row.failure}" for row in db.session.execute(failed)
    } | {row.campaign_id: row.problem for row in db.session.execute(troubled)}


def run_round(launch: Launch) -> str | None:
    """Do all that is due for one launch, and return the first thing that went wrong.

    What goes wrong with one payment is noted on that payment instead.
    """
    platform = launch.client.platform
    if platform is None:
        invites.free_idle_places(launch)
        return None

    def settle() -> None:
        synced_at = time.time()
        listed, payments = syncing.sync(launch, platform)
        paying.pay(payments, listed, platform)
        if listed.problem:
            raise PlatformError(listed.problem)
        recruiting.close_unfilled_places(launch, synced_at)

    # A refused posting must not hold up pay, nor a failed sync keep a study from stopping.
    problems = [attempt(settle), attempt(lambda: recruiting.recruit(launch, platform))]
    return next(filter(None, problems), None)


def _claim(due_by: float) -> Launch | None:
    now = time.time()
    due = sa.select(Launch.id).where(Launch.due_at <= due_by, Launch.busy_until <= now)
    if db.session.scalar(due.limit(1)) is None:
        return None  # an idle server takes no write lock
    first = due.order_by(Launch.due_at).limit(1).with_for_update(skip_locked=True).correlate(None)
    claim = sa.update(Launch).where(Launch.id == first.scalar_subquery())
    claim = claim.values(due_at=now, busy_until=now + CLAIM_SECONDS).returning(Launch.id)
    launch_id = db.session.connection().scalar(claim)
    db.session.commit()
    return db.session.get(Launch, launch_id) if launch_id else None


def _next_round(launch: Launch) -> float | None:
    """None once it is wound up: all is settled, and no late approval is looked for any more."""
    closed = launch.campaign.state is CampaignState.CLOSED
    if not closed or launch.places or ledger.places_in(launch, UNSETTLED):
        return time.time() + ROUND_SECONDS
    is_watched = launch.postings and db.session.execute(listing.watched(launch).limit(1)).first()
    return time.time() + WATCHING_ROUND_SECONDS if is_watched else None
