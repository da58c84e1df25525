"""An erased worker's invitations and payments. Only what was paid or is owed keeps a name."""

import sqlalchemy as sa

from collector.core.database import db
from collector.models.invites import Invite
from collector.models.payments import Launch, Payment, PaymentState
from collector.models.workers import Worker
from collector.payments import earnings, invites
from collector.payments.locking import lock_launch

NOBODY = "erased"
# A rejection that has yet to be sent needs a reason, and Prolific wants 100 characters.
NO_REASON = (
    "This submission was rejected. The researcher's reason has since been erased, together with "
    "the participant's data, at the participant's request."
)


def lock_launches(worker: Worker) -> list[Launch]:
    """A launch is locked before its places."""
    involved = sa.or_(
        *(
            Launch.id.in_(sa.select(model.launch_id).filter_by(worker_id=worker.id))
            for model in (Payment, Invite)
        )
    )
    launches = db.session.scalars(sa.select(Launch).where(involved).order_by(Launch.id)).all()
    for launch in launches:
        lock_launch(launch)
    return list(launches)


def close_accounts(worker: Worker, launches: list[Launch]) -> None:
    """Once their places are closed: settle what they are owed, and free what else was reserved."""
    for launch in launches:
        earnings.catch_up(launch)
        if launch.problem:  # a platform's message may name them, and the next round repeats it
            launch.problem, launch.due_at = None, 0
    for invite in db.session.scalars(sa.select(Invite).filter_by(worker=worker)).all():
        invites.revoke(invite)
    for payment in db.session.scalars(sa.select(Payment).filter_by(worker=worker)).all():
        if payment.state is PaymentState.WORKING and not earnings.has_worked(payment):
            payment.move(PaymentState.VOID)
        if payment.rejection:
            payment.rejection = payment.rejection | {"message": NO_REASON}
        payment.failure = None  # likewise


def forget_unpaid() -> None:
    """Take the name off erased workers' payments that came to nothing, then or since."""
    erased = Payment.worker_id.in_(sa.select(Worker.id).where(Worker.erased_at.is_not(None)))
    nothing = Payment.state.in_([PaymentState.VOID, PaymentState.REJECTED]) | (
        Payment.pay_cents + Payment.bonus_cents == 0
    )
    unpaid = sa.select(Payment).where(erased, nothing, Payment.paid_cents == 0)
    for payment in db.session.scalars(unpaid.where(Payment.payee != NOBODY)).all():
        payment.payee, payment.concern, payment.failure = NOBODY, None, None
        if payment.launch.by_hand:  # a platform's id is needed to read its lists
            payment.reference = f"{NOBODY}-{payment.id}"
