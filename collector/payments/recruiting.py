"""Keeps a platform offering as many places as there is work for and budget to pay."""

import random
import time

from collector.core.database import db
from collector.models.campaigns import Campaign, CampaignState
from collector.models.payments import CLAIMING, IN_PLACE, Launch, Offer, PaymentState
from collector.payments import admission, ledger
from collector.payments.attempts import attempt, attempt_each
from collector.payments.locking import changing
from collector.payments.syncing import time_allowed
from collector.recruiters.base import Declined, Platform, PlatformError, Visibility
from collector.tasks.leasing import tasks_wanted
from collector.work.campaigns import collection_of


def places_wanted(campaign: Campaign) -> int:
    """How many more people it takes to do the work that there is now."""
    full, rest = divmod(tasks_wanted(campaign), campaign.tasks_per_place)
    # Half a bundle costs a whole one's pay, so let it fill up while sentences are being written.
    writing = collection_of(campaign)
    growing = writing is not campaign and _is_hiring(writing)
    return full + bool(rest and not growing)


def recruit(launch: Launch, platform: Platform) -> None:
    # Adding places would reopen a posting that was paused or stopped on the platform's site.
    problem = (
        _show_postings(launch, platform, recheck=True) if platform.rules.moves_postings else None
    )
    if not problem:
        offering = attempt(lambda: _offer_places(launch, platform))
        problem = _show_postings(launch, platform) or offering
    if problem:
        raise PlatformError(problem)


def why_paused(launch: Launch) -> str | None:
    """Why the platform is not recruiting for a campaign that is open here."""
    paused = any(offer.shown is Visibility.PAUSED and not offer.filled for offer in launch.offers)
    if not paused or launch.campaign.state is not CampaignState.OPEN:
        return None
    if not _is_hiring(launch.campaign):
        return "The study is paused on the platform, because no work is left to offer."
    if not admission.has_room(launch):
        return "The study is paused on the platform, because the quote covers nobody else."
    return None


def _offer_places(launch: Launch, platform: Platform) -> None:
    with changing(launch):
        if launch.campaign.state is CampaignState.OPEN:
            unclaimed = launch.places - ledger.places_in(launch, CLAIMING)
            wanted = min(places_wanted(launch.campaign), _places_quoted(launch))
            count = ledger.reserve_places(launch, wanted - unclaimed)
            size = platform.rules.largest_posting or max(1, count)
            for start in range(0, count, size):
                db.session.add(Offer(launch_id=launch.id, places=min(size, count - start)))
    db.session.expire(launch, ["offers"])
    for offer in [offer for offer in launch.offers if not (offer.posting_id or offer.filled)]:
        _post(launch, offer, platform)


def _show_postings(launch: Launch, platform: Platform, recheck: bool = False) -> str | None:
    """Open, pause or stop the postings, and return the first thing that went wrong.

    One that was left as it should be is left alone, unless it is to be rechecked.
    """
    with changing(launch):
        visibility = _visibility(launch)
        live = [offer for offer in launch.offers if offer.posting_id and not offer.filled]
        stale = [offer for offer in live if offer.shown is not visibility]
        for offer in stale:
            offer.shown = None

    def show(posting_id: str) -> None:
        own = [offer for offer in stale if offer.posting_id == posting_id]
        platform.show(posting_id, visibility, again=not own)
        if own:
            with changing(launch):
                for offer in own:
                    offer.shown = visibility

    postings = list({str(offer.posting_id) for offer in (live if recheck else stale)})
    random.shuffle(postings)
    return next(filter(None, attempt_each(postings, show).values()), None)


def close_unfilled_places(launch: Launch, synced_at: float) -> None:
    """Free a stopped campaign's places, once nobody can still be holding one on the platform."""
    with changing(launch):
        stopped = all(offer.filled or offer.shown is Visibility.STOPPED for offer in launch.offers)
        if launch.campaign.state is CampaignState.CLOSED and stopped:
            launch.withdrawn_at = launch.withdrawn_at or time.time()
            if synced_at > launch.withdrawn_at + time_allowed(launch):
                ledger.release_places(launch, launch.places - ledger.places_in(launch, IN_PLACE))


def _places_quoted(launch: Launch) -> int:
    """The places that are being worked in, and as many more as the quote covers."""
    further = max(0, ledger.unpromised(launch)) // launch.place_cents
    return ledger.places_in(launch, (PaymentState.WORKING,)) + further


def _visibility(launch: Launch) -> Visibility:
    if launch.campaign.state is CampaignState.CLOSED:
        return Visibility.STOPPED
    # Whoever comes must be paid, so nobody is invited without work to do and money for it.
    vacant = ledger.vacant_places(launch) > 0
    hiring = _is_hiring(launch.campaign) and (admission.has_room(launch) or not vacant)
    return Visibility.OPEN if hiring else Visibility.PAUSED


def _is_hiring(campaign: Campaign) -> bool:
    return campaign.state is CampaignState.OPEN and tasks_wanted(campaign) > 0


def _post(launch: Launch, offer: Offer, platform: Platform) -> None:
    with changing(launch, offer):
        again, offer.tried = offer.tried, True
        if not again and launch.campaign.state is not CampaignState.OPEN:
            _withdraw(launch, offer)
        earlier = launch.postings
    if offer.posting_id or offer.filled:
        return
    try:
        posting_id = platform.post(offer.token, offer.places, earlier, again)
    except Declined:
        if launch.campaign.state is CampaignState.CLOSED:
            with changing(launch, offer):
                _withdraw(launch, offer)
        raise
    with changing(launch, offer):
        offer.posting_id = offer.posting_id or posting_id


def _withdraw(launch: Launch, offer: Offer) -> None:
    """Give back places of which the platform never heard."""
    if not (offer.filled or offer.posting_id):
        ledger.release_places(launch, offer.places)
        offer.filled = True
