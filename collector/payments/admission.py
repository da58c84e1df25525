"""Who may have a place, or have theirs back. Nobody is let in without work and pay held for them.

Each refusal is written for the worker. Callers hold the launch's lock, except for `come_back`.
"""

import math
import time

from collector.core.database import lock
from collector.core.errors import Refused
from collector.models.campaigns import Campaign, CampaignState
from collector.models.payments import IN_PLACE, Launch, Payment, PaymentState
from collector.models.workers import PlaceState, Submission, Worker
from collector.payments import earnings, ledger, payees
from collector.payments.locking import lock_launch
from collector.tasks import leasing, places, submissions
from collector.work.registry import kind_of

LIMIT_REACHED = "You have reached your limit in this study. Thank you for your work."
BLOCKED = "You cannot take further tasks. If you think that is a mistake, write to the contact."
NOT_OPEN = "This study is not taking new participants at the moment."
FULL = "This study is full. Thank you for your interest."
ON_ITS_WAY = "Work is on its way: the sentences are still being written. Please come back later."
NOTHING_AVAILABLE = "There is nothing available at the moment. Please try again later."
SETTLED = "Your part in this study has been settled already."
NAME_TAKEN = (
    "This name has a place already, so you have reached your limit. To go on with it, open the "
    "address of your tasks again. If that was a namesake, join with your email address."
)
UNFINISHED = (PaymentState.WORKING, PaymentState.VOID, PaymentState.LAPSED)
ROUNDING = 0.02  # of a task, since each share of the pay is rounded up


def bring_up_to_date(launch: Launch) -> None:
    """Free the work and the money of everyone who has gone."""
    places.time_out()
    earnings.catch_up(launch)


def unfinished_place(launch: Launch, worker: Worker) -> Submission | None:
    """The worker's place if it is not complete. Refuses someone who may not have another."""
    own = submissions.places_of(launch.campaign, worker)
    own = [place for place in own if place.state is not PlaceState.IMPORTED]
    if own and not _is_used_up(own[-1]):
        return own[-1]
    if sum(place.earned or _is_used_up(place) for place in own) >= launch.bundles_per_worker:
        raise Refused(LIMIT_REACHED)
    return None


def _is_used_up(place: Submission) -> bool:
    """It is complete, or was handed in on a platform as it stood."""
    payment = earnings.payment_of(place)
    if payment is None or payment.launch.by_hand or place.earned or place.is_working:
        return place.state is PlaceState.COMPLETE
    return payment.state not in UNFINISHED


def admit_by_link(payment: Payment) -> Submission:
    """A new place, which is a smaller one if the quote no longer covers a whole bundle."""
    launch, campaign, worker = payment.launch, payment.launch.campaign, payment.worker
    if campaign.state is not CampaignState.OPEN:
        raise Refused(NOT_OPEN)
    if reason := _personal_obstacle(payment) or _lack_of_work(campaign, worker.id):
        raise Refused(reason)
    size, cents = _affordable(launch, worker)
    if size <= campaign.gold_per_bundle and cents < launch.place_cents:
        raise Refused(FULL)
    if cents < launch.place_cents:
        payment.full_bonus_cents = payment.full_bonus_cents * cents // launch.place_cents
        payment.pay_cents = payment.full_pay_cents = cents - payment.full_bonus_cents
    payment.submission = submissions.start(campaign, worker, size)
    _put_to_work(payment)
    return payment.submission


def has_room(launch: Launch) -> bool:
    """Whether the quote covers one more of a platform's places."""
    return ledger.unpromised(launch) >= launch.place_cents


def come_back(submission: Submission) -> bool:
    """Reopen a closed place if nothing stands in the way, and say whether it is working."""
    if launch := submission.campaign.launch:
        lock_launch(launch)
    lock(submission)
    if launch:
        bring_up_to_date(launch)
    if not submission.is_working and obstacle(submission) is None:
        places.reopen(submission)
        if payment := earnings.payment_of(submission):
            _put_to_work(payment)
    return submission.is_working


def obstacle(submission: Submission) -> str | None:
    """Why a closed place cannot be reopened now."""
    campaign, payment = submission.campaign, earnings.payment_of(submission)
    is_last = submissions.places_of(campaign, submission.worker)[-1] is submission
    if submission.state in places.FINAL or not is_last:
        return LIMIT_REACHED
    if payment is None:
        return BLOCKED if submission.worker.stopped else None
    if reason := _personal_obstacle(payment):
        return reason
    launch = payment.launch
    if not launch.by_hand and payment.state in IN_PLACE and not submission.earned:
        return None  # it is still theirs on the platform, and is paid even if no work is left
    if not _can_be_paid(payment):
        return SETTLED
    just_away = submission.state is PlaceState.AWAY and time.time() < (
        (submission.finished_at or 0) + launch.terms.time_allowed.total_seconds()
    )
    if campaign.state is CampaignState.CLOSED and not just_away:
        return "This study has ended."
    has_task = leasing.interrupted(submission) is not None
    if reason := _lack_of_work(campaign, submission.worker_id, has_task):
        return reason
    return None if _is_covered(payment) else FULL


def _personal_obstacle(payment: Payment) -> str | None:
    if payment.worker.stopped:
        return BLOCKED
    paid_guest = payment.launch.place_cents and payees.is_guest(payment)
    return NAME_TAKEN if paid_guest and payees.is_taken(payment) else None


def _lack_of_work(campaign: Campaign, worker_id: int, has_task: bool = False) -> str | None:
    has_task = has_task or leasing.count_open(campaign.id, worker_id, 1) > 0
    if has_task and places.has_spare_work(campaign):
        return None
    return ON_ITS_WAY if kind_of(campaign).is_on_its_way(campaign) else NOTHING_AVAILABLE


def _can_be_paid(payment: Payment) -> bool:
    """Whether further work on this place could still be paid for."""
    if payment.launch.by_hand:
        return payment.state is not PaymentState.REJECTED
    if payment.state is PaymentState.LAPSED:
        return payment.launch.rules.pays_lapsed
    return payment.state in (PaymentState.WORKING, PaymentState.OWED)


def _is_covered(payment: Payment) -> bool:
    launch = payment.launch
    if not launch.by_hand:
        return payment.state in IN_PLACE or has_room(launch)
    further = _still_to_earn(payment) - payment.held_cents
    return further <= max(0, min(launch.free_cents, ledger.unpromised(launch)))


def _still_to_earn(payment: Payment) -> int:
    return payment.full_pay_cents + payment.full_bonus_cents - payment.paid_cents


def _put_to_work(payment: Payment) -> None:
    launch = payment.launch
    if launch.by_hand:
        ledger.hold(payment, _still_to_earn(payment))
    if launch.by_hand or payment.state is PaymentState.LAPSED:
        payment.move(PaymentState.WORKING)
    launch.due_at = launch.due_at or 0  # one that was wound up has something to settle again


def _affordable(launch: Launch, worker: Worker) -> tuple[int, int]:
    """The size and the price of the largest place that is covered, at the usual rate."""
    bundle, price = launch.campaign.bundle_size, launch.place_cents
    cents = min(launch.free_cents, ledger.unpromised(launch))
    if cents >= price or not price:
        return bundle, price
    # Whoever stopped in mid-task was paid for that part, and only the rest is left to do.
    part_done = kind_of(launch.campaign).part_done(launch.campaign, worker.id)
    size = min(bundle, math.floor(bundle * cents / price + part_done + ROUNDING))
    return (size, min(cents, math.ceil(price * size / bundle))) if cents > 0 else (0, 0)
