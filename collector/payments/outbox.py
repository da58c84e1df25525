"""The rounds in which launches are synced, paid and kept recruiting. Any process may run them.

Claiming a launch only saves two processes from doing the same work. Nothing goes wrong if a claim
runs out in the middle of a round, since each step checks again under the launch's lock.
"""

import time

import sqlalchemy as sa
from flask import current_app

from collector.database import db
from collector.models.campaigns import CampaignState
from collector.models.payments import SETTLED, Launch, PaymentState
from collector.payments import ledger, paying, recruiting, syncing
from collector.payments.locking import changing
from collector.recruiters import invites
from collector.recruiters.base import Platform, PlatformError
from collector.recruiters.registry import recruiter_for

ROUND_SECONDS = 20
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
            problem = "Something unexpected went wrong; the server's log has the cause."
        with changing(launch):
            launch.problem, launch.busy_until = problem, 0
            if launch.due_at != 0:  # otherwise someone asked for another round meanwhile
                launch.due_at = None if _is_wound_up(launch) else time.time() + ROUND_SECONDS


def run_now() -> dict[int, str]:
    """A round for every launch that is not wound up. Returns each campaign's problem, if any."""
    db.session.execute(sa.update(Launch).where(Launch.due_at.is_not(None)).values(due_at=0))
    db.session.commit()
    run_outbox()
    troubled = sa.select(Launch.campaign_id, Launch.problem).where(Launch.problem.is_not(None))
    return {row.campaign_id: row.problem for row in db.session.execute(troubled)}


def run_round(launch: Launch) -> str | None:
    """Do all that is due for one launch, and return the first thing that went wrong."""
    platform = recruiter_for(launch)
    if not isinstance(platform, Platform):
        invites.free_idle_places(launch)
        return None

    def settle() -> None:
        synced_at = time.time()
        paying.pay(launch, platform, syncing.sync(launch, platform))
        recruiting.close_unfilled_places(launch, synced_at)

    problems = []
    # A refused posting must not hold up pay, nor a failed sync keep a study from stopping.
    for step in (
        settle,
        lambda: recruiting.offer_places(launch, platform),
        lambda: recruiting.show_postings(launch, platform),
    ):
        try:
            step()
        except PlatformError as error:
            problems.append(str(error))
    return next(iter(problems), None)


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


def _is_wound_up(launch: Launch) -> bool:
    closed = launch.campaign.state is CampaignState.CLOSED
    return closed and not launch.places and not ledger.places_in(launch, UNSETTLED)
