"""MTurk as a recruiter: a campaign is several small HITs."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any
from xml.etree import ElementTree

from collector.core.amounts import decimal_text, parse_cents, share
from collector.recruiters.base import (
    Arrival,
    Bonus,
    Declined,
    NotRecruited,
    Platform,
    PlatformError,
    Posting,
    Quote,
    Rules,
    Standing,
    Submission,
    Terms,
    Visibility,
    WayBack,
    patiently,
    readable,
)
from collector.recruiters.mturk import HitExists
from collector.recruiters.mturk.settings import MTurkSettings

QUESTION_SCHEMA = (
    "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/"
    "ExternalQuestion.xsd"
)
PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
LIFETIME = timedelta(days=30)
LONG_AGO = datetime(2015, 1, 1, tzinfo=UTC)
FEE_PERCENT, MASTERS_FEE_PERCENT = 20, 5

APPROVED_COUNT = "00000000000000000040"
APPROVAL_PERCENT = "000000000000000000L0"
LOCALE = "00000000000000000071"
MASTERS = {True: "2F1QJWKUDD8XADTFD2Q0G6UTO95ALH", False: "2ARFPLSP75KLA8M8DH1HTEQVJT3SY6"}

STANDINGS = {
    "Submitted": Standing.SUBMITTED,
    "Approved": Standing.APPROVED,
    "Rejected": Standing.REJECTED,
}


class MTurk(Platform):
    rules = Rules(
        "MTurk",
        minimum_hourly_cents={"USD": 0},
        caution="AWS announced MTurk's permanent closure for 2026-09-30, so use Prolific or links.",
        largest_posting=9,  # the fee doubles at ten
    )
    settings_class = MTurkSettings

    def __init__(self, terms: Terms) -> None:
        super().__init__(terms)
        self.settings = MTurkSettings.model_validate(terms.audience)
        service, site = ("", "www") if self.settings.live else ("-sandbox", "workersandbox")
        endpoint = f"https://mturk-requester{service}.us-east-1.amazonaws.com"
        self.endpoint = os.environ.get("MTURK_ENDPOINT", endpoint)
        self.worker_site = os.environ.get("MTURK_WORKER_SITE", f"https://{site}.mturk.com")

    @property
    def is_sandbox(self) -> bool:
        return not self.settings.live

    def quote(self) -> Quote:
        terms = self.terms
        if len(terms.title) > 128 or len(terms.description) > 2000:
            raise PlatformError("MTurk allows 128 characters of title and 2,000 of description.")
        percent = FEE_PERCENT + MASTERS_FEE_PERCENT * self.settings.masters
        return Quote(
            share(terms.pay_cents, percent, 100),
            share(terms.bonus_cents, FEE_PERCENT, 100),
            parse_cents(self._call("get_account_balance")["AvailableBalance"], "USD"),
        )

    def post(self, token: str, places: int, earlier: Sequence[Posting], again: bool) -> str:
        # MTurk forgets a request token after a day; an annotation lasts as long as its HIT.
        for hit in self._rows("list_hits", "HITs") if again else []:
            if hit.get("RequesterAnnotation") == token:
                return hit["HITId"]
        question = ElementTree.Element("ExternalQuestion", xmlns=QUESTION_SCHEMA)
        ElementTree.SubElement(question, "ExternalURL").text = self.terms.entry_url
        ElementTree.SubElement(question, "FrameHeight").text = "0"
        create = partial(
            self._call,
            "create_hit",
            Title=self.terms.title,
            Description=self.terms.description,
            Reward=decimal_text(self.terms.pay_cents),
            MaxAssignments=places,
            LifetimeInSeconds=int(LIFETIME.total_seconds()),
            AssignmentDurationInSeconds=int(self.terms.time_allowed.total_seconds()),
            Question=ElementTree.tostring(question, encoding="unicode"),
            QualificationRequirements=self._qualifications(),
            RequesterAnnotation=token,
            UniqueRequestToken=token,
        )
        try:
            return create()["HIT"]["HITId"]
        except HitExists as error:  # it was too new for the list
            if named := re.search(r"\b[0-9A-Z]{20,}\b", str(error)):
                return named[0]
            raise

    def show(self, posting_id: str, visibility: Visibility, again: bool = False) -> None:
        expiry = datetime.now(UTC) + LIFETIME if visibility is Visibility.OPEN else LONG_AGO
        self._call("update_expiration_for_hit", HITId=posting_id, ExpireAt=expiry)

    def arrival(self, query: Mapping[str, str]) -> Arrival | None:
        if query.get("assignmentId", PREVIEW) == PREVIEW:
            return None
        names = ("assignmentId", "hitId", "workerId")
        if not all(re.fullmatch(r"[0-9A-Z]{1,64}", query.get(name, "")) for name in names):
            raise NotRecruited("This link lacks your worker id. Accept the HIT on MTurk.")
        if query.get("turkSubmitTo", "").rstrip("/") != self.worker_site:
            raise NotRecruited("This link did not come from MTurk. Accept the HIT there.")
        return Arrival(query["workerId"], query["assignmentId"], query["hitId"])

    def verify(self, query: Mapping[str, str], postings: Sequence[Posting]) -> None:
        # MTurk names a worker only after they submit; until then the HIT is all there is to check.
        if query["hitId"] not in {posting.id for posting in postings}:
            raise NotRecruited("This HIT is not part of the study. Please return it.")

    def way_back(self, reference: str) -> WayBack:
        # MTurk insists on a second field.
        form = {"assignmentId": reference, "code": self.terms.completion_code}
        return WayBack(url=f"{self.worker_site}/mturk/externalSubmit", form=form)

    def submissions(self, posting_id: str) -> Iterator[Submission]:
        rows = self._rows("list_assignments_for_hit", "Assignments", HITId=posting_id)
        return readable(rows, _submission)

    def submission(self, submission_id: str) -> Submission:
        return _submission(self._call("get_assignment", AssignmentId=submission_id)["Assignment"])

    def approve(self, submission_id: str) -> None:
        try:
            self._call("approve_assignment", AssignmentId=submission_id)
        except Declined:
            # Approving twice is an error on MTurk, though the worker has their pay.
            if self.submission(submission_id).standing is not Standing.APPROVED:
                raise

    def reject(self, submission_id: str, message: str, category: str) -> None:
        self._call("reject_assignment", AssignmentId=submission_id, RequesterFeedback=message)

    def bonuses(self, submission_id: str) -> list[int]:
        rows = self._rows("list_bonus_payments", "BonusPayments", AssignmentId=submission_id)
        return [parse_cents(row["BonusAmount"], "USD") for row in rows]

    def prepare_bonus(self, arrival: Arrival, cents: int, token: str) -> Bonus:
        return Bonus(
            fee_cents=share(cents, FEE_PERCENT, 100),
            send=lambda: self._call(
                "send_bonus",
                WorkerId=arrival.worker_id,
                AssignmentId=arrival.submission_id,
                BonusAmount=decimal_text(cents),
                Reason=f"Your bonus for: {self.terms.title}",
                UniqueRequestToken=token,
            ),
        )

    def _qualifications(self) -> list[dict[str, Any]]:
        settings = self.settings
        floors = {
            APPROVED_COUNT: settings.min_approved,
            APPROVAL_PERCENT: settings.min_approval_percent,
        }
        tests: dict[str, dict[str, Any]] = {
            kind: {"Comparator": "GreaterThanOrEqualTo", "IntegerValues": [floor]}
            for kind, floor in floors.items()
            if floor
        }
        if settings.countries:
            locales = [{"Country": country} for country in settings.countries]
            tests[LOCALE] = {"Comparator": "In", "LocaleValues": locales}
        if settings.masters:
            tests[MASTERS[settings.live]] = {"Comparator": "Exists"}
        return [{"QualificationTypeId": kind, **test} for kind, test in tests.items()]

    def _rows(self, operation: str, key: str, **request: str) -> Iterator[dict[str, Any]]:
        # boto3's paginators would bypass the handling of throttling and errors in `_call`.
        while True:
            page = self._call(operation, MaxResults=100, **request)
            yield from page.get(key, [])
            if not page.get("NextToken"):
                return
            request["NextToken"] = page["NextToken"]

    def _call(self, operation: str, **request: Any) -> Any:
        from collector.recruiters.mturk.api import call  # boto3 is slow to load

        return patiently(lambda: call(self.endpoint, operation, request))


def _submission(row: Mapping[str, Any]) -> Submission:
    standing = STANDINGS.get(row.get("AssignmentStatus", ""), Standing.UNCLEAR)
    return Submission(row["AssignmentId"], row["WorkerId"], standing)
