"""What every recruiter promises, whatever the kind of work.

A recruiter sells places. A place is one person doing one bundle of tasks for fixed pay and perhaps
a bonus, so nothing here knows what the tasks are.
"""

import enum
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, ConfigDict, JsonValue
from pydantic.fields import ComputedFieldInfo, FieldInfo

T = TypeVar("T")

THROTTLE_PAUSES = (0.25, 1.0, 4.0)  # seconds; after the last, the next round tries again
TIMEOUT_SECONDS = 20


class PlatformError(Exception):
    """A call failed. Unless this is an `OutcomeUnknown`, the platform did nothing."""


class Declined(PlatformError):
    """The platform said no to this request, and may well accept others."""


class Throttled(PlatformError):
    """The platform asked for fewer requests."""


class OutcomeUnknown(PlatformError):
    """The request was sent but no clear reply came, so it may have been carried out."""


class NotRecruited(Exception):
    """Someone arrived whom the recruiter did not send. The message is for them."""


def _title(name: str, field: FieldInfo | ComputedFieldInfo) -> str:
    """For a field without one. A flag's description serves as its label."""
    is_flag = isinstance(field, FieldInfo) and field.annotation is bool
    return (is_flag and field.description) or name.replace("_", " ").capitalize()


class RecruiterSettings(BaseModel):
    """A recruiter's own. Each field is an option of `campaign launch` and a field of its form.

    So it needs a default, and a name of its own.
    """

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, field_title_generator=_title)


@dataclass(frozen=True)
class Quote:
    pay_fee_cents: int = 0
    bonus_fee_cents: int = 0  # on the largest bonus
    funds_cents: int | None = None  # what the account holds, where there is an account


class Terms(BaseModel):
    """What workers are offered. Stored at launch, so it never holds a credential."""

    model_config = ConfigDict(frozen=True)

    title: str
    description: str
    currency: str
    pay_cents: int
    bonus_cents: int  # the most that one place can earn on top of its pay
    minutes: int
    entry_url: str = ""
    completion_code: str = ""
    audience: dict[str, JsonValue] = {}  # the recruiters' own settings

    @property
    def hourly_cents(self) -> int:
        return self.pay_cents * 60 // self.minutes

    @property
    def time_allowed(self) -> timedelta:
        """Generous to slow workers, and always above Prolific's floor of 2 + 2t + 2 sqrt(t)."""
        return timedelta(minutes=4 * self.minutes + 10)

    def place_cents(self, quote: Quote) -> int:
        """The most that one place can cost."""
        return self.pay_cents + self.bonus_cents + quote.pay_fee_cents + quote.bonus_fee_cents


@dataclass(frozen=True)
class Arrival:
    worker_id: str
    submission_id: str  # the platform's name for this person's place
    posting_id: str = field(default="", compare=False)


@dataclass(frozen=True)
class WayBack:
    """How someone who has finished claims their pay: by a code, a link, or a form to post."""

    code: str = ""
    url: str = ""
    form: Mapping[str, str] = field(default_factory=dict)


class Visibility(enum.StrEnum):
    OPEN = "open"
    PAUSED = "paused"
    STOPPED = "stopped"


class Standing(enum.Enum):
    """Where a submission stands on the platform."""

    WORKING = enum.auto()
    SUBMITTED = enum.auto()
    APPROVED = enum.auto()
    REJECTED = enum.auto()
    GIVEN_UP = enum.auto()  # returned or timed out: its place is free, but it can take a bonus
    UNCLEAR = enum.auto()  # the platform gives no status that is known here


@dataclass(frozen=True)
class Submission:
    id: str
    worker_id: str
    standing: Standing
    return_requested: bool = False  # by the researcher, on the platform's site


@dataclass(frozen=True)
class Posting:
    """Places that are already on the platform, and the study or HIT that holds them."""

    id: str
    places: int


@dataclass(frozen=True)
class Bonus:
    """A bonus that has been priced but not paid."""

    fee_cents: int
    send: Callable[[], object]  # may pay again if it is called again


@dataclass(frozen=True)
class Rules:
    label: str
    minimum_hourly_cents: Mapping[str, int]  # also the currencies that it pays in
    note: str = ""  # in the launch form, once it is chosen
    caution: str = ""  # for whoever is choosing
    largest_posting: int | None = None
    refills_rejected: bool = False  # whether a rejected submission's place is offered again
    pays_lapsed: bool = False  # whether a submission that was given up can be sent a bonus
    moves_postings: bool = False  # whether it pauses and ends them itself, so that they need checks
    shortest_rejection: int = 1  # characters
    rejection_categories: tuple[str, ...] = ()


class Recruiter(ABC):
    """Unless it is a `Platform`, people are invited by link and the researcher pays them."""

    rules: ClassVar[Rules]
    settings_class: ClassVar[type[RecruiterSettings]] = RecruiterSettings
    by_hand: ClassVar[bool] = True

    def __init__(self, terms: Terms) -> None:
        self.terms = terms

    @property
    def platform(self) -> "Platform | None":
        return None

    @property
    def is_sandbox(self) -> bool:
        """Whether its money is only for trying things out."""
        return False

    @abstractmethod
    def quote(self) -> Quote:
        """Price one place; raise `PlatformError` if the terms cannot be published."""

    @abstractmethod
    def way_back(self, reference: str) -> WayBack:
        """How to claim the pay for the place that the recruiter knows as `reference`."""


class Platform(Recruiter):
    """A recruiter that finds people and moves money. All but `Bonus.send` is safe to repeat."""

    by_hand = False

    @property
    def platform(self) -> Self:
        return self

    @abstractmethod
    def post(self, token: str, places: int, earlier: Sequence[Posting], again: bool) -> str:
        """Add places, and return the id of the posting that holds them.

        `again` says that this `token` was tried before, so its places may be there already.
        """

    @abstractmethod
    def show(self, posting_id: str, visibility: Visibility, again: bool = False) -> None:
        """`again` says that it was left like this, so any change since is not Facetalk's."""

    @abstractmethod
    def arrival(self, query: Mapping[str, str]) -> Arrival | None:
        """Who an entry URL claims to bring, or None for someone who is only looking."""

    @abstractmethod
    def verify(self, query: Mapping[str, str], postings: Sequence[Posting]) -> None:
        """Raise `NotRecruited` unless the arrival holds a place in one of these postings."""

    @abstractmethod
    def submissions(self, posting_id: str) -> Iterator[Submission]:
        """Every one that can be read. Only after those does it raise for any that cannot."""

    @abstractmethod
    def submission(self, submission_id: str) -> Submission: ...

    @abstractmethod
    def approve(self, submission_id: str) -> None: ...

    @abstractmethod
    def reject(self, submission_id: str, message: str, category: str) -> None: ...

    @abstractmethod
    def bonuses(self, submission_id: str) -> list[int]:
        """The amount in cents of each bonus that the platform has paid on this submission."""

    @abstractmethod
    def prepare_bonus(self, arrival: Arrival, cents: int, token: str) -> Bonus: ...


def readable(rows: Iterable[Any], read: Callable[[Any], Submission]) -> Iterator[Submission]:
    """The submissions of the rows that say whose they are, and then an error if any does not."""
    unreadable = 0
    for row in rows:
        try:
            submission = read(row)
            named = all(n and str.isprintable(n) for n in (submission.id, submission.worker_id))
        except (LookupError, TypeError):
            named = False
        if named:
            yield submission
        else:
            unreadable += 1
    if unreadable:
        raise PlatformError(
            f"Submissions in the platform's list that cannot be read: {unreadable}."
        )


def patiently(call: Callable[[], T]) -> T:
    """Repeat a call that was throttled, which is safe because it was not carried out."""
    for pause in THROTTLE_PAUSES:
        try:
            return call()
        except Throttled:
            time.sleep(pause)
    return call()
