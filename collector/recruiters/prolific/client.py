"""Prolific: one study for a campaign, whose places only grow."""

import html
import itertools
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import urlencode, urlsplit

import httpx
import jwt

from collector.core.amounts import decimal_text, rounded_up
from collector.recruiters.base import (
    TIMEOUT_SECONDS,
    Arrival,
    Bonus,
    Declined,
    NotRecruited,
    OutcomeUnknown,
    Platform,
    PlatformError,
    Posting,
    Quote,
    Rules,
    Standing,
    Submission,
    Terms,
    Throttled,
    Visibility,
    WayBack,
    patiently,
    readable,
)
from collector.recruiters.prolific.settings import ProlificSettings

API_URL = "https://api.prolific.com"
COMPLETION_URL = "https://app.prolific.com/submissions/complete"
ISSUER = "https://www.prolific.com"
URL_PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL, httpx.UnsupportedProtocol)

STANDINGS = {
    **dict.fromkeys(("RESERVED", "ACTIVE", "PROCESSING"), Standing.WORKING),
    "AWAITING REVIEW": Standing.SUBMITTED,
    "APPROVED": Standing.APPROVED,
    "PARTIALLY APPROVED": Standing.APPROVED,
    "REJECTED": Standing.REJECTED,
    "RETURNED": Standing.GIVEN_UP,
    "TIMED-OUT": Standing.GIVEN_UP,
    "SCREENED OUT": Standing.GIVEN_UP,
}
ACTIONS = {
    ("UNPUBLISHED", Visibility.OPEN): "PUBLISH",
    ("PAUSED", Visibility.OPEN): "START",
    ("ACTIVE", Visibility.PAUSED): "PAUSE",
    ("ACTIVE", Visibility.STOPPED): "STOP",
    ("PAUSED", Visibility.STOPPED): "STOP",
}
ENDED = ("AWAITING REVIEW", "COMPLETED")  # full, or stopped
AT_REST = ("UNPUBLISHED", "ACTIVE", "PAUSED", *ENDED)
FREEING = ("REJECTED", "RETURNED", "TIMED-OUT", "SCREENED OUT")  # their places are offered again
PAUSED_THERE = (
    "The study was paused on Prolific, and not for a rejection or a return, so nobody is being "
    "recruited. Start it there, or pause and then resume this campaign."
)
STOPPED_THERE = (
    "The study was stopped on Prolific with places unfilled, so nobody is being recruited. "
    "Stop this campaign too, or add a place there to reopen the study."
)


class NotFound(Declined):
    pass


class Prolific(Platform):
    rules = Rules(
        "Prolific",
        minimum_hourly_cents={"GBP": 600, "USD": 800},
        note="The API token is read from PROLIFIC_TOKEN.",
        refills_rejected=True,
        pays_lapsed=True,
        moves_postings=True,
        shortest_rejection=100,
        rejection_categories=(
            *("NO_DATA", "LOW_EFFORT", "FAILED_CHECK", "FAILED_INSTRUCTIONS"),
            *("TOO_QUICKLY", "NO_CODE", "BAD_CODE", "OTHER"),
        ),
    )
    settings_class = ProlificSettings

    def __init__(self, terms: Terms) -> None:
        super().__init__(terms)
        self.settings = ProlificSettings.model_validate(terms.audience)
        self.api_url = os.environ.get("PROLIFIC_URL", API_URL).rstrip("/")

    def quote(self) -> Quote:
        currency, funds = self.balance(self.workspace())
        if currency != self.terms.currency:
            raise PlatformError(
                f"The Prolific workspace pays in {currency}, "
                f"but this campaign is priced in {self.terms.currency}."
            )
        return Quote(self.fee(self.terms.pay_cents), self.fee(self.terms.bonus_cents), funds)

    def workspace(self) -> str:
        if not self.settings.project:
            raise PlatformError("Name the Prolific project that will hold the study.")
        return self._call("GET", f"projects/{self.settings.project}/")["workspace"]

    def balance(self, workspace: str) -> tuple[str, int]:
        """The workspace's currency, and the cents that it can spend."""
        balance = self._call("GET", f"workspaces/{workspace}/balance/")
        return balance["currency_code"], int(balance["available_balance"])

    def fee(self, cents: int) -> int:
        """On a reward of this much, with any VAT."""
        if not cents:
            return 0
        place = {"reward": cents, "total_available_places": 1}
        cost = self._call("POST", "study-cost-calculator/", json=place)["total_cost"]
        return rounded_up(cost) - cents

    def post(self, token: str, places: int, earlier: Sequence[Posting], again: bool) -> str:
        if earlier:
            study_id, total = earlier[0].id, places + sum(posting.places for posting in earlier)
            if self.study(study_id)["total_available_places"] < total:
                self._call("PATCH", f"studies/{study_id}/", json={"total_available_places": total})
            return study_id
        found = self.find_study(token) if again else None
        return found or self._call("POST", "studies/", json=self._draft(token, places))["id"]

    def study(self, study_id: str) -> dict[str, Any]:
        return self._call("GET", f"studies/{study_id}/")

    def find_study(self, token: str) -> str | None:
        """The draft of an earlier attempt, since creating a study has no idempotency key."""
        studies = self._rows(f"projects/{self.settings.project}/studies/")
        return next((study["id"] for study in studies if study.get("internal_name") == token), None)

    def delete_draft(self, study_id: str) -> None:
        with suppress(NotFound):
            self._call("DELETE", f"studies/{study_id}/")

    def show(self, posting_id: str, visibility: Visibility, again: bool = False) -> None:
        study = self.study(posting_id)
        status, to_open = study["status"], visibility is Visibility.OPEN
        if status not in AT_REST and not (to_open and status == "PUBLISHING"):
            raise PlatformError(f"The study is still {str(status).lower()} on Prolific.")
        if to_open and (status in ENDED or (again and status == "PAUSED")):
            self._check_not_halted(study)
        if action := ACTIONS.get((status, visibility)):
            try:
                self._call("POST", f"studies/{posting_id}/transition/", json={"action": action})
            except Declined as refusal:
                # If someone else moved the study meanwhile, the next round sees to what is left.
                if self.study(posting_id)["status"] == status:
                    raise Declined(f"The study stays {status.lower()}. {refusal}") from refusal

    def arrival(self, query: Mapping[str, str]) -> Arrival:
        if not all(re.fullmatch(r"[0-9A-Za-z]{1,64}", query.get(n, "")) for n in URL_PARAMETERS):
            raise NotRecruited("This link lacks your Prolific id. Open the study from Prolific.")
        return Arrival(query["PROLIFIC_PID"], query["SESSION_ID"], query["STUDY_ID"])

    def verify(self, query: Mapping[str, str], postings: Sequence[Posting]) -> None:
        ours = query["STUDY_ID"] in {posting.id for posting in postings}
        if not (ours and (self._is_signed(query) or self._holds_place(query))):
            raise NotRecruited(
                "Prolific has no open place for you in this study. Open the study from Prolific."
            )

    def way_back(self, reference: str) -> WayBack:
        code = self.terms.completion_code
        return WayBack(code, f"{COMPLETION_URL}?{urlencode({'cc': code})}")

    def submissions(self, posting_id: str) -> Iterator[Submission]:
        rows = self._rows("submissions/", study=posting_id, ordering="started_at")
        return readable(rows, _submission)

    def submission(self, submission_id: str) -> Submission:
        return _submission(self._call("GET", f"submissions/{submission_id}/"), "participant")

    def approve(self, submission_id: str) -> None:
        self._call("POST", f"submissions/{submission_id}/transition/", json={"action": "APPROVE"})

    def reject(self, submission_id: str, message: str, category: str) -> None:
        review = {"action": "REJECT", "message": message, "rejection_category": category}
        self._call("POST", f"submissions/{submission_id}/transition/", json=review)

    def bonuses(self, submission_id: str) -> list[int]:
        paid = self._call("GET", f"submissions/{submission_id}/").get("bonus_payments") or []
        return [round(cents) for cents in paid]

    def prepare_bonus(self, arrival: Arrival, cents: int, token: str) -> Bonus:
        study = self._call("GET", f"submissions/{arrival.submission_id}/")["study_id"]
        # Unlike a study's reward, a bonus is written in pounds or dollars.
        row = f"{arrival.submission_id},{decimal_text(cents)}"
        batch = self._call(
            "POST", "submissions/bonus-payments/", json={"study_id": study, "csv_bonuses": row}
        )
        return Bonus(
            fee_cents=rounded_up(batch["total_amount"]) - cents,
            send=lambda: self._call("POST", f"bulk-bonus-payments/{batch['id']}/pay/"),
        )

    def _check_not_halted(self, study: Mapping[str, Any]) -> None:
        """Raise if a study that should be recruiting was paused or stopped on purpose.

        Prolific gives no reason, but by itself it ends only a study that is full, and pauses only
        one that was full until a submission was rejected or returned.
        """
        listed = self._rows("submissions/", study=study["id"], ordering="started_at")
        rows = [row for row in listed if isinstance(row, dict)]
        count = Counter(str(row.get("status")) for row in rows)
        returned = [row for row in rows if row.get("status") == "RETURNED"]
        taken_back = sum(bool(r.get("completed_at") or r.get("return_requested")) for r in returned)
        taken = count.total() - sum(count[status] for status in FREEING)
        vacant = study["total_available_places"] - taken
        if study["status"] in ENDED:
            if vacant > 0:
                raise Declined(STOPPED_THERE)
        elif count["ACTIVE"] or vacant > count["REJECTED"] + taken_back:
            raise Declined(PAUSED_THERE)

    def _draft(self, token: str, places: int) -> dict[str, Any]:
        terms, settings = self.terms, self.settings
        query = "&".join(f"{name}={{{{%{name}%}}}}" for name in URL_PARAMETERS)
        # Approval waits for the outbox, which knows whether the work was finished.
        code = {
            "code": terms.completion_code,
            "code_type": "COMPLETED",
            "actions": [{"action": "MANUALLY_REVIEW"}],
        }
        return {
            "name": terms.title,
            "internal_name": token,
            "description": f"<p>{html.escape(terms.description)}</p>",
            "project": settings.project,
            "external_study_url": f"{terms.entry_url}?{query}",
            "prolific_id_option": "url_parameters",
            "completion_codes": [code],
            "total_available_places": places,
            "estimated_completion_time": terms.minutes,
            "maximum_allowed_time": int(terms.time_allowed.total_seconds()) // 60,
            "reward": terms.pay_cents,
            **({"filter_set_id": settings.filter_set} if settings.filter_set else {"filters": []}),
            **({"is_external_study_url_secure": True} if settings.signed_urls else {}),
        }

    def _is_signed(self, query: Mapping[str, str]) -> bool:
        """Whether a fresh token vouches for this arrival, which saves asking the API."""
        token = query.get("prolific_token", "")
        if not (token and self.settings.signed_urls):
            return False
        try:
            key = _signing_keys(self.api_url).get_signing_key_from_jwt(token)
            claims = jwt.decode(
                token,
                key,
                algorithms=["RS256"],
                issuer=ISSUER,
                subject=query["SESSION_ID"],
                options={"require": ["exp", "aud", "sub", "prolific"], "verify_aud": False},
            )
        except jwt.PyJWTError:
            return False  # a token lasts two minutes, and its holder may still have a place
        return urlsplit(claims["aud"]).netloc == urlsplit(self.terms.entry_url).netloc and all(
            claims["prolific"].get(name) == query[name] for name in URL_PARAMETERS
        )

    def _holds_place(self, query: Mapping[str, str]) -> bool:
        try:
            submission = self._call("GET", f"submissions/{query['SESSION_ID']}/")
        except NotFound:
            return False
        return (
            submission["participant"] == query["PROLIFIC_PID"]
            and submission["study_id"] == query["STUDY_ID"]
            # Someone who pasted no code, or the wrong one, can still come and do the work.
            and _standing(submission) in (Standing.WORKING, Standing.UNCLEAR, Standing.SUBMITTED)
        )

    def _rows(self, path: str, **query: str) -> Iterator[dict[str, Any]]:
        for number in itertools.count(1):
            page = self._call("GET", path, params={**query, "page": number, "page_size": 100})
            yield from page["results"]
            if not (page.get("_links", {}).get("next") or {}).get("href"):
                return

    def _call(self, method: str, path: str, **request: Any) -> Any:
        return patiently(lambda: self._call_once(method, path, **request))

    def _call_once(self, method: str, path: str, **request: Any) -> Any:
        token = os.environ.get("PROLIFIC_TOKEN", "").strip()
        # An HTTP library would quote a malformed header, and so the token, in its error.
        if not re.fullmatch(r"[!-~]+", token):
            raise PlatformError("Set PROLIFIC_TOKEN to a Prolific API token and restart.")
        headers = {"Authorization": f"Token {token}"}
        try:
            reply = _http().request(
                method, f"{self.api_url}/api/v1/{path}", headers=headers, **request
            )
        except NEVER_SENT as error:
            raise PlatformError(f"Prolific could not be reached: {error}") from error
        except httpx.HTTPError as error:
            raise OutcomeUnknown(f"Prolific did not answer: {error}") from error
        if reply.is_client_error:
            failure = {404: NotFound, 429: Throttled}.get(reply.status_code, Declined)
            cause = _cause(reply).replace(token, "PROLIFIC_TOKEN")
            raise failure(f"Prolific refused ({reply.status_code}): {cause}")
        if not reply.is_success:
            raise OutcomeUnknown(f"Prolific failed ({reply.status_code}).")
        try:
            says_nothing = method == "DELETE" or reply.status_code == httpx.codes.ACCEPTED
            return None if says_nothing else reply.json()
        except ValueError as error:
            raise OutcomeUnknown("Prolific's answer could not be read.") from error


def _standing(row: Mapping[str, Any]) -> Standing:
    return STANDINGS.get(str(row.get("status")), Standing.UNCLEAR)


def _submission(row: Mapping[str, Any], worker_key: str = "participant_id") -> Submission:
    return Submission(row["id"], row[worker_key], _standing(row), bool(row.get("return_requested")))


def _cause(reply: httpx.Response) -> str:
    try:
        return str(reply.json()["error"]["detail"])
    except (ValueError, KeyError, TypeError):
        return reply.reason_phrase


@cache
def _http() -> httpx.Client:
    return httpx.Client(timeout=TIMEOUT_SECONDS)


@cache
def _signing_keys(api_url: str) -> jwt.PyJWKClient:
    keys_url = f"{api_url}/.well-known/study/jwks.json"
    return jwt.PyJWKClient(keys_url, lifespan=3600, timeout=TIMEOUT_SECONDS)
