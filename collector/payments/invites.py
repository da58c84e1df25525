"""Open and personal links, and letting in those who follow them.

A personal link names one person, who is the same worker in every campaign, and its pay is
reserved when it is made. An open link reserves the pay of each person as they start.
"""

import hashlib
from collections.abc import Iterable

from flask import current_app, has_request_context, request
from itsdangerous import Signer
from sqlalchemy import select

from collector.core.amounts import money
from collector.core.database import db
from collector.core.errors import Refused
from collector.core.text import tidy
from collector.models.campaigns import CampaignState
from collector.models.invites import Invite
from collector.models.payments import Launch, new_code
from collector.models.workers import Submission, Worker
from collector.payments import admission, earnings, ledger
from collector.payments.locking import changing, lock_launch
from collector.payments.payees import name_key
from collector.tasks.submissions import find_worker, places_of
from collector.work.registry import kind_of
from trainer.limits import INVITES, NAME_LENGTH

LOCAL_ADDRESS = "http://127.0.0.1:8000"  # where `serve` listens unless told otherwise


def invites_of(launch: Launch) -> list[Invite]:
    return list(db.session.scalars(select(Invite).filter_by(launch=launch).order_by(Invite.id)))


def invite_url(invite: Invite) -> str:
    here = request.url_root.rstrip("/") if has_request_context() else LOCAL_ADDRESS
    return f"{current_app.config['PUBLIC_URL'] or here}/join/{invite.token}"


def open_invite(launch: Launch) -> Invite:
    """The campaign's one link for anyone."""
    _lock_for_inviting(launch)
    if reason := kind_of(launch.campaign).why_no_open_link:
        raise Refused(reason)
    return _invite(launch, None)


def invite_people(launch: Launch, names: Iterable[str]) -> list[Invite]:
    """A link for each name. Someone who has one already gets the same again."""
    people = list(dict.fromkeys(filter(None, (tidy(name).lower() for name in names))))
    if not 0 < len(people) <= INVITES or max(map(len, people)) > NAME_LENGTH:
        raise Refused(f"Give 1 to {INVITES:,} names, each under {NAME_LENGTH} characters.")
    _lock_for_inviting(launch)
    workers = [find_worker(launch.recruiter, name, launch.campaign.rehearsal) for name in people]
    if blocked := [worker.external_id for worker in workers if worker.stopped]:
        raise Refused(f"Blocked, and so not invited: {', '.join(blocked)}. Reinstate them first.")
    return [_invite(launch, worker) for worker in workers]


def revoke(invite: Invite) -> None:
    """The link stops working. Whoever has started through it can still finish."""
    lock_launch(invite.launch, invite)
    _release_place(invite)
    db.session.delete(invite)


def join(invite: Invite, name: str, ticket: str) -> Submission:
    """Start a bundle, or return to one. `name` is who an open link's guest says they are.

    Their form carries a random `ticket`, so that sending it twice gives one place.
    """
    launch, campaign, name = invite.launch, invite.launch.campaign, tidy(name)[:NAME_LENGTH]
    asks_name = invite.worker is None and launch.place_cents > 0
    if asks_name and not name:
        raise Refused("Please give a name or an email address, so that you can be paid.")
    lock_launch(launch, invite)
    admission.bring_up_to_date(launch)
    # A guest goes by their code, so that nobody can take over their work by typing their name.
    code = _guest_code(invite, name, ticket) if ticket and not invite.worker else new_code()
    worker = invite.worker or find_worker(launch.recruiter, code, campaign.rehearsal)
    if invite.worker:
        place = admission.unfinished_place(launch, worker)
    else:  # a guest has just the one, even if it is complete
        place = next(iter(places_of(campaign, worker)), None)
    if place:
        admission.come_back(place)  # if they cannot, its last page says why
        return place
    _release_place(invite)
    payment = earnings.open_payment(launch, worker, code)
    payment.payee = name if asks_name else payment.payee
    return admission.admit_by_link(payment)


def free_idle_places(launch: Launch) -> None:
    """Give back what is reserved for people who went away, or who can no longer come."""
    with changing(launch):
        admission.bring_up_to_date(launch)
        if launch.campaign.state is CampaignState.CLOSED:
            for invite in invites_of(launch):
                _release_place(invite)


def _guest_code(invite: Invite, name: str, ticket: str) -> str:
    signer = Signer(current_app.config["SECRET_KEY"], salt=invite.token)
    return hashlib.sha256(signer.sign(f"{ticket} {name_key(name)}")).hexdigest()[:10].upper()


def _release_place(invite: Invite) -> None:
    ledger.release_places(invite.launch, int(invite.holds_place))
    invite.holds_place = False


def _lock_for_inviting(launch: Launch) -> None:
    lock_launch(launch)
    if not launch.by_hand:
        raise Refused("This campaign recruits through a platform, not through links.")
    if launch.campaign.state is CampaignState.CLOSED:
        raise Refused("This campaign was stopped.")


def _invite(launch: Launch, worker: Worker | None) -> Invite:
    whose = {"launch_id": launch.id, "worker_id": worker.id if worker else None}
    invite = db.session.scalar(select(Invite).filter_by(**whose))
    if invite is None:
        is_new = worker is not None and not places_of(launch.campaign, worker)
        invite = Invite(**whose, holds_place=is_new)
        if worker and is_new and not ledger.reserve_places(launch, 1):
            cost = money(launch.place_cents, launch.terms.currency)
            raise Refused(f"At {cost} a place, the budget runs out at {worker.external_id!r}.")
        db.session.add(invite)
        db.session.flush()
    return invite
