"""A stand-in for Prolific: its API, a participant's site, and each person's clicks as methods."""

import re
import secrets
import time
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import redirect, request

from tests.standins.server import StandIn, require

TOKEN = "stand-in-secret-token"
PROJECT = "project1"
FEE = 1 / 3
HOURLY_MINIMUM = {"USD": 800, "GBP": 600}
AUTO_APPROVAL_SECONDS = 21 * 24 * 3600
FREEING = ("RETURNED", "TIMED-OUT", "REJECTED", "SCREENED OUT")
ENDED = ("AWAITING REVIEW", "COMPLETED")
ID_OPTIONS = ("url_parameters", "question", "not_required")
REQUIRED = {
    *("name", "description", "external_study_url", "prolific_id_option", "reward"),
    *("total_available_places", "estimated_completion_time", "completion_codes", "project"),
}
TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("PAUSED", "START"): "ACTIVE",
    ("ACTIVE", "STOP"): "AWAITING REVIEW",
    ("PAUSED", "STOP"): "AWAITING REVIEW",
}
CATEGORIES = {
    *("TOO_QUICKLY", "FAILED_CHECK", "FAILED_INSTRUCTIONS", "LOW_EFFORT"),
    *("NO_CODE", "BAD_CODE", "NO_DATA", "OTHER"),
}


@cache
def signing_key(name):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class ProlificStandIn(StandIn):
    def __init__(self):
        super().__init__()
        self.studies, self.submissions, self.batches = {}, {}, {}
        self.currency, self.bonus_fee = "USD", FEE
        self.fee, self.vat, self.funds = FEE, 0, 50_000  # VAT is charged on the fee
        self.slow_publishing = False  # a study stays PUBLISHING until `finish_publishing`
        self.app_url = None  # where the app really listens; its public address does not exist
        self.slow_bonuses, self.unsettled = False, []  # real ones arrive minutes after the 202
        self.environment = {"PROLIFIC_URL": self.url, "PROLIFIC_TOKEN": TOKEN}
        for method, path, view in [
            ("GET", "projects/<id>/", self.get_project),
            ("GET", "projects/<id>/studies/", self.list_studies),
            ("GET", "workspaces/<id>/balance/", self.get_balance),
            ("POST", "study-cost-calculator/", self.calculate_cost),
            ("POST", "studies/", self.create_study),
            ("GET", "studies/<id>/", self.get_study),
            ("PATCH", "studies/<id>/", self.update_study),
            ("DELETE", "studies/<id>/", self.delete_study),
            ("POST", "studies/<id>/transition/", self.move_study),
            ("GET", "submissions/", self.list_submissions),
            ("GET", "submissions/<id>/", self.get_submission),
            ("POST", "submissions/<id>/transition/", self.review),
            ("POST", "submissions/<id>/request-return/", self.post_return_request),
            ("POST", "submissions/bonus-payments/", self.price_bonuses),
            ("POST", "bulk-bonus-payments/<id>/pay/", self.pay_bonuses),
        ]:
            route = self.app.route(f"/api/v1/{path}", endpoint=view.__name__, methods=[method])
            route(self.authorized(view))
        self.app.get("/.well-known/study/jwks.json")(self.keys)
        self.app.route("/participants/<participant>", methods=["GET", "POST"])(self.study_page)
        self.app.get("/submissions/complete")(self.completion_page)

    # The participant's side

    @property
    def study(self):
        (study,) = self.studies.values()
        return study

    def free_places(self):
        taken = sum(row["status"] not in FREEING for row in self.submissions.values())
        return self.study["total_available_places"] - taken

    def accept(self, participant):
        """Take a place, and return the address to which Prolific sends the participant."""
        with self.lock:
            study = self.study
            assert study["status"] == "ACTIVE" and self.free_places() > 0
            assert self.submission_of(participant) is None
            id = secrets.token_hex(12)
            self.submissions[id] = {
                **{"id": id, "participant": participant, "study_id": study["id"]},
                **{"status": "ACTIVE", "entered_code": None, "bonus_payments": []},
                **{"started_at": now(), "completed_at": None, "return_requested": None},
            }
        url = study["external_study_url"]
        for name, value in {
            "PROLIFIC_PID": participant,
            "STUDY_ID": study["id"],
            "SESSION_ID": id,
        }.items():
            url = url.replace("{{%" + name + "%}}", value)
        if study.get("is_external_study_url_secure"):
            url += f"&prolific_token={self.sign(url)}"
        return url

    def sign(self, url, key="prolific", **changes):
        query = dict(parse_qsl(urlsplit(url).query))
        claims = {
            **{"iss": "https://www.prolific.com", "aud": url, "sub": query["SESSION_ID"]},
            **{"exp": time.time() + 120, "prolific": {**query, "workspace_id": "workspace1"}},
        }
        return jwt.encode(claims | changes, signing_key(key), "RS256", {"kid": "key1"})

    def submission_of(self, participant):
        rows = self.submissions.values()
        return next((row for row in rows if row["participant"] == participant), None)

    def can_submit(self, participant):
        """Someone past the time limit may still finish, unless their place was refilled."""
        status = self.submission_of(participant)["status"]
        return status == "ACTIVE" or (status == "TIMED-OUT" and self.free_places() > 0)

    def submit(self, participant):
        assert self.can_submit(participant)
        self.submission_of(participant)["completed_at"] = now()
        self.move(participant, "AWAITING REVIEW")

    def give_up(self, participant, status="RETURNED"):
        self.move(participant, status)

    def study_page(self, participant):
        if request.method == "GET":
            return '<!doctype html><title>Study</title><form method="post"><button>Start</button>'
        url = urlsplit(self.accept(participant))
        reply = redirect(f"{self.app_url}{url.path}?{url.query}", 303)
        reply.set_cookie("participant", participant)
        return reply

    def completion_page(self):
        participant = request.cookies["participant"]
        if not self.can_submit(participant):
            return "<p>Your place is gone.</p>", 400
        self.submission_of(participant)["entered_code"] = request.args.get("cc")
        self.submit(participant)
        return "<p>Your submission is awaiting review.</p>"

    # The researcher's side

    def approve(self, participant):
        """A click on the site, which also pays a submission that the API would not approve."""
        assert self.submission_of(participant)["status"] != "APPROVED"
        self.move(participant, "APPROVED")
        self.transfers.append((participant, "pay", self.study["reward"]))

    def reject(self, participant):
        self.move(participant, "REJECTED")

    def request_return(self, participant):
        """It only asks: the status stays as it is."""
        self.submission_of(participant)["return_requested"] = now()

    def transition(self, action):
        study = self.study
        move = (study["status"], action)
        require(move in TRANSITIONS, f"Cannot {action} a study that is {move[0]}")
        study["status"] = TRANSITIONS[move]
        if action == "PUBLISH" and self.slow_publishing:
            study["status"] = "PUBLISHING"
        self.follow_submissions()

    # What Prolific does by itself

    def move(self, participant, status):
        with self.lock:
            row, was_full = self.submission_of(participant), self.free_places() <= 0
            frees = row["status"] == "AWAITING REVIEW" and status in ("REJECTED", "RETURNED")
            row["status"] = status
            if frees and was_full and self.study["status"] in ENDED and self.free_places() > 0:
                self.study["status"] = "PAUSED"
            self.follow_submissions()

    def follow_submissions(self):
        study, statuses = self.study, {row["status"] for row in self.submissions.values()}
        if study["status"] == "ACTIVE" and self.free_places() <= 0 and "ACTIVE" not in statuses:
            study["status"] = "AWAITING REVIEW"
        if study["status"] in ENDED:
            study["status"] = "AWAITING REVIEW" if "AWAITING REVIEW" in statuses else "COMPLETED"

    def approve_overdue(self):
        for row in self.submissions.values():
            if row["status"] == "AWAITING REVIEW":
                submitted = datetime.fromisoformat(row["completed_at"]).timestamp()
                if time.time() > submitted + AUTO_APPROVAL_SECONDS:
                    self.approve(row["participant"])

    def finish_publishing(self):
        self.study["status"] = "ACTIVE"

    def settle_bonuses(self):
        while self.unsettled:
            submission, cents = self.unsettled.pop()
            submission["bonus_payments"].append(cents)

    # The API

    def authorized(self, view):
        def checked(**arguments):
            require(
                request.headers.get("Authorization") == f"Token {TOKEN}", "Bad token", status=401
            )
            self.approve_overdue()
            return view(**arguments)

        return lambda **arguments: self.carry_out(view.__name__, lambda: checked(**arguments))

    def error_reply(self, refusal):
        error = {"status": refusal.status, "error_code": 1, "title": "Error"}
        return {"error": {**error, "detail": str(refusal)}}, refusal.status

    def keys(self):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(signing_key("prolific").public_key(), True)
        return {"keys": [{**key, "kid": "key1", "alg": "RS256", "use": "sig"}]}

    def get_project(self, id):
        require(id == PROJECT, "No such project", status=404)
        return {"id": id, "workspace": "workspace1"}

    def get_balance(self, id):
        return {"currency_code": self.currency, "available_balance": self.funds}

    def calculate_cost(self):
        rewards = request.json["reward"] * request.json["total_available_places"]
        return {"total_cost": rewards * (1 + self.fee * (1 + self.vat))}

    def list_studies(self, id):
        return page_of([study for study in self.studies.values() if study["project"] == id])

    def create_study(self):
        study = request.json
        require(study.keys() >= REQUIRED, f"Missing {REQUIRED - study.keys()}")
        minutes = study["estimated_completion_time"]
        require(type(study["reward"]) is int, "The reward is in cents")
        require(study["reward"] * 60 / minutes >= HOURLY_MINIMUM[self.currency], "Too little")
        require(study["prolific_id_option"] in ID_OPTIONS, "No such id option")
        self.get_project(study["project"])
        codes = [code["code"] for code in study["completion_codes"]]
        require(len(set(codes)) == len(codes), "Codes are unique in a study")
        require(study["maximum_allowed_time"] >= 2 + 2 * minutes + 2 * minutes**0.5, "Too short")
        require(not {"filters", "filter_set_id"} <= study.keys(), "Filters or a filter set")
        for code in study["completion_codes"]:
            actions = {action["action"] for action in code["actions"]}
            require(code["code"] and code["code_type"], "A code and its type are needed")
            require(len(actions & {"MANUALLY_REVIEW", "AUTOMATICALLY_APPROVE"}) == 1, "One review")
        id = secrets.token_hex(12)
        self.studies[id] = {**study, "id": id, "status": "UNPUBLISHED"}
        return self.studies[id], 201

    def get_study(self, id):
        require(id in self.studies, "No such study", status=404)
        return self.studies[id]

    def update_study(self, id):
        study, places = self.get_study(id), request.json["total_available_places"]
        if study["status"] != "UNPUBLISHED":
            require(request.json.keys() <= {"total_available_places", "internal_name"}, "Frozen")
            require(places > study["total_available_places"], "Places can only grow")
        study.update(request.json)
        if study["status"] in (*ENDED, "PAUSED"):
            study["status"] = "ACTIVE"
            self.follow_submissions()
        return study

    def delete_study(self, id):
        require(self.get_study(id)["status"] == "UNPUBLISHED", "Only a draft can be deleted")
        del self.studies[id]
        return "", 204

    def move_study(self, id):
        study = self.get_study(id)
        self.transition(request.json["action"])
        return study

    def list_submissions(self):
        """A row of the list has other names than the submission itself, and no bonuses."""
        same = ("id", "status", "started_at", "completed_at", "return_requested")
        return page_of(
            [
                {name: row[name] for name in same}
                | {"participant_id": row["participant"], "study_code": row["entered_code"]}
                for row in self.submissions.values()
                if row["study_id"] == request.args["study"]
            ]
        )

    def get_submission(self, id):
        require(id in self.submissions, "No such submission", status=404)
        return self.submissions[id]

    def review(self, id):
        submission, review = self.get_submission(id), request.json
        status = {"APPROVE": "APPROVED", "REJECT": "REJECTED"}[review["action"]]
        if submission["status"] != status:
            require(submission["status"] == "AWAITING REVIEW", "Not awaiting review")
            if status == "APPROVED":
                self.approve(submission["participant"])
            else:
                require(len(review["message"]) >= 100, "Write 100 characters or more")
                require(review["rejection_category"] in CATEGORIES, "No such category")
                submission["message"] = review["message"]
                self.reject(submission["participant"])
        return submission

    def post_return_request(self, id):
        require(request.json["request_return_reasons"], "Give a reason")
        self.request_return(self.get_submission(id)["participant"])
        return self.submissions[id]

    def price_bonuses(self):
        rows = []
        for line in request.json["csv_bonuses"].splitlines():
            id, amount = line.split(",")
            submission = self.submissions.get(id) or self.submission_of(id) or {}
            require(submission.get("study_id") == request.json["study_id"], "Not in this study")
            require(re.fullmatch(r"\d+(\.\d\d?)?", amount), "Not an amount")
            rows.append((submission, int(Decimal(amount) * 100)))
        id, total = secrets.token_hex(12), sum(cents for _, cents in rows)
        self.batches[id] = rows
        fees = total * self.bonus_fee
        vat = fees * self.vat
        return {
            "id": id,
            "amount": total,
            "fees": fees,
            "vat": vat,
            "total_amount": total + fees + vat,
        }, 201

    def pay_bonuses(self, id):
        """Pays again each time that it is called, as the real one does."""
        for submission, cents in self.batches[id]:
            self.transfers.append((submission["participant"], "bonus", cents))
            self.unsettled.append((submission, cents))
        if not self.slow_bonuses:
            self.settle_bonuses()
        return "", 202


def now():
    return datetime.fromtimestamp(time.time(), UTC).isoformat()


def page_of(rows):
    number, size = request.args.get("page", 1, int), request.args.get("page_size", 20, int)
    require(number == 1 or (number - 1) * size < len(rows), "Invalid page", status=404)
    more = f"{request.base_url}?page={number + 1}" if number * size < len(rows) else None
    return {
        "results": rows[(number - 1) * size : number * size],
        "_links": {"next": {"href": more}},
    }
