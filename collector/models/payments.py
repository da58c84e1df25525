"""A campaign's confirmed terms, the places that it offers, what it owes, and its ledger."""

import secrets
import time
from enum import StrEnum

from sqlalchemy import ColumnElement, ForeignKey, Index, UniqueConstraint, func
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import Mapped, mapped_column, relationship

from collector.core.database import Json, Record
from collector.models.campaigns import Campaign, CampaignState
from collector.models.workers import Submission, Worker
from collector.recruiters.base import Posting, Quote, Recruiter, Rules, Terms, Visibility
from collector.recruiters.registry import RECRUITERS, STORED_TERMS, paid_by_hand


def new_token() -> str:
    return f"facetalk-{secrets.token_hex(12)}"


def new_code() -> str:
    return secrets.token_hex(4).upper()


class Launch(Record):
    """What a researcher confirmed. Lock this row before changing it or any of its payments."""

    __tablename__ = "launch"

    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaign.id"), unique=True)
    key: Mapped[str] = mapped_column(unique=True)  # names it in its entry address
    recruiter: Mapped[str]
    stored_terms: Mapped[Json] = mapped_column(info={"shape": STORED_TERMS})
    pay_fee_cents: Mapped[int]
    bonus_fee_cents: Mapped[int]  # on the largest bonus
    review_hours: Mapped[int]  # how long finished work waits before it is approved
    bundles_per_worker: Mapped[int]

    budget_cents: Mapped[int]  # the most that is reserved and spent
    quote_cents: Mapped[int]  # the most that is promised to people who come; at most the budget
    reserved_cents: Mapped[int] = mapped_column(default=0)  # this and the next sum the ledger
    spent_cents: Mapped[int] = mapped_column(default=0)
    # Reserved at the full price: a platform's until each is paid for, a link's until it is used.
    places: Mapped[int] = mapped_column(default=0)

    due_at: Mapped[float | None] = mapped_column(default=0)  # its next round; None once wound up
    busy_until: Mapped[float] = mapped_column(default=0)  # a process is in the middle of a round
    problem: Mapped[str | None]  # what went wrong in the last round
    withdrawn_at: Mapped[float | None]  # when the last posting was stopped

    campaign: Mapped[Campaign] = relationship(back_populates="launch")
    offers: Mapped[list["Offer"]] = relationship(order_by="Offer.id", viewonly=True)

    @property
    def terms(self) -> Terms:
        return Terms.model_validate(self.stored_terms)

    @property
    def client(self) -> Recruiter:
        return RECRUITERS[self.recruiter](self.terms)

    @property
    def rules(self) -> Rules:
        return RECRUITERS[self.recruiter].rules

    @property
    def by_hand(self) -> bool:
        """There is no platform: people are invited by link, and the researcher pays them."""
        return self.recruiter in paid_by_hand()

    @property
    def place_cents(self) -> int:
        return self.terms.place_cents(Quote(self.pay_fee_cents, self.bonus_fee_cents))

    @property
    def free_cents(self) -> int:
        return self.budget_cents - self.reserved_cents - self.spent_cents

    @property
    def may_still_recruit(self) -> bool:
        """It is paused or stopped here, but its platform has not confirmed that."""
        live = (offer for offer in self.offers if offer.posting_id and not offer.filled)
        halted = self.campaign.state is not CampaignState.OPEN
        return halted and any(offer.shown in (None, Visibility.OPEN) for offer in live)

    @property
    def postings(self) -> list[Posting]:
        return [
            Posting(offer.posting_id, offer.places) for offer in self.offers if offer.posting_id
        ]


class Offer(Record):
    """Places for a platform. They are reserved, and this row stored, before it hears of them."""

    __tablename__ = "offer"

    launch_id: Mapped[int] = mapped_column(ForeignKey("launch.id"), index=True)
    token: Mapped[str] = mapped_column(default=new_token)
    places: Mapped[int]
    tried: Mapped[bool] = mapped_column(default=False)
    posting_id: Mapped[str | None]
    filled: Mapped[bool] = mapped_column(default=False)  # nothing more can happen in its posting
    shown: Mapped[Visibility | None]  # what the platform was last told; None while in doubt


class PaymentState(StrEnum):
    WORKING = "working"
    VOID = "void"  # the place was given up, and nothing is owed
    OWED = "owed"
    UNDECIDED = "undecided"  # submitted without finished work: a researcher pays or rejects it
    LAPSED = "lapsed"  # the platform took the place back part-way: a researcher may pay a share
    STRANDED = "stranded"  # finished here, but the platform has no submission to approve
    BONUS_DUE = "bonus-due"
    SENDING = "sending"  # a bonus may have left; only the platform's records can say
    PAID = "paid"
    REJECTING = "rejecting"
    REJECTED = "rejected"


# A payment in one of these states takes up one of a platform's places.
CLAIMING = (PaymentState.OWED, PaymentState.UNDECIDED, PaymentState.REJECTING)
IN_PLACE = (PaymentState.WORKING, *CLAIMING)
SETTLED = (PaymentState.VOID, PaymentState.PAID, PaymentState.REJECTED)


class Payment(Record):
    """The money side of one person's place. Unsettled ones are the outbox."""

    __tablename__ = "payment"
    __table_args__ = (
        # On MTurk, a worker can take over the id of one who gave up.
        UniqueConstraint("launch_id", "reference", "worker_id"),
        Index(None, "launch_id", "state"),
    )

    launch_id: Mapped[int] = mapped_column(ForeignKey("launch.id"))
    worker_id: Mapped[int] = mapped_column(ForeignKey("worker.id"), index=True)
    # None for someone who submitted on the platform without ever arriving here.
    submission_id: Mapped[int | None] = mapped_column(ForeignKey("submission.id"), unique=True)
    payee: Mapped[str]  # who is paid, as the recruiter names them; the accounts outlast an erasure
    reference: Mapped[str]  # the platform's id of the submission; for a link, a completion code
    token: Mapped[str] = mapped_column(default=new_token)
    state: Mapped[PaymentState]
    changed_at: Mapped[float] = mapped_column(default=time.time)
    approve_at: Mapped[float] = mapped_column(default=0)  # not before
    concern: Mapped[str | None] = mapped_column("problem")  # why a researcher should look at it
    failure: Mapped[str | None]  # what went wrong with it on the platform in the last round

    posting_id: Mapped[str | None]
    admitted_at: Mapped[float] = mapped_column(default=0)  # the time allowed runs from here
    lapsed_at: Mapped[float | None]  # when the platform took its place back
    return_requested: Mapped[bool] = mapped_column(default=False)  # so it is not paid unasked
    approved: Mapped[bool] = mapped_column(default=False)  # the platform has paid the reward

    # What the place can earn: the launch's terms, or less for a smaller bundle.
    full_pay_cents: Mapped[int]
    full_bonus_cents: Mapped[int]

    pay_cents: Mapped[int]
    bonus_cents: Mapped[int] = mapped_column(default=0)
    paid_cents: Mapped[int] = mapped_column(default=0)  # what the worker has had so far
    fee_cents: Mapped[int] = mapped_column(default=0)
    held_cents: Mapped[int] = mapped_column(default=0)  # reserved for it outside `Launch.places`
    # Bonuses of the amount due that the platform listed before any was sent from here.
    bonuses_before: Mapped[int | None]
    restored_at: Mapped[float | None]  # from a backup, which knows nothing of a bonus sent later
    rejection: Mapped[Json | None]  # message, category

    launch: Mapped[Launch] = relationship()
    worker: Mapped[Worker] = relationship()
    submission: Mapped[Submission | None] = relationship()

    @property
    def due_cents(self) -> int:
        if self.state in (PaymentState.WORKING, *SETTLED):
            return 0
        return self.pay_cents + self.bonus_cents - self.paid_cents

    @property
    def in_review(self) -> bool:
        """The researcher still has time to reject it."""
        return not self.approved and time.time() < self.approve_at

    @hybrid_property
    def problem(self) -> str | None:
        return " ".join(filter(None, (self.concern, self.failure))) or None

    @problem.inplace.expression
    @classmethod
    def _problem(cls) -> ColumnElement[str | None]:
        return func.coalesce(cls.concern, cls.failure)

    @property
    def warning(self) -> str | None:
        """What to know before approving it on the platform's site, or after having done so."""
        if self.approved:
            twice = self.paid_cents > self.pay_cents + self.bonus_cents
            return (
                "Paid twice: it was approved on the platform after being paid." if twice else None
            )
        if self.launch.by_hand:
            return None
        if self.paid_cents or self.state in (PaymentState.BONUS_DUE, PaymentState.SENDING):
            return "Do not approve this on the platform's site too, or they will be paid twice."
        return None

    def move(self, state: PaymentState, concern: str | None = None) -> None:
        if state is not self.state:
            self.changed_at, self.failure = time.time(), None
        self.state, self.concern = state, concern


class LedgerEntry(Record):
    """One change in what a launch has reserved or spent. Entries are only ever added."""

    __tablename__ = "ledger_entry"

    launch_id: Mapped[int] = mapped_column(ForeignKey("launch.id"), index=True)
    payment_id: Mapped[int | None] = mapped_column(ForeignKey("payment.id"))
    at: Mapped[float] = mapped_column(default=time.time)
    note: Mapped[str]
    reserved_cents: Mapped[int]
    paid_cents: Mapped[int]
    fee_cents: Mapped[int]
