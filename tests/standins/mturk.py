"""A stand-in for MTurk: the requester's JSON API, and a worker site that frames the HIT."""

import json
import re
import secrets
import time
from decimal import Decimal
from urllib.parse import urlencode, urlsplit
from xml.etree import ElementTree

from flask import render_template_string, request

from tests.standins.server import StandIn, require

SCHEMA = (
    "{http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/"
    "ExternalQuestion.xsd}"
)
DAY = 24 * 3600
LONGEST = {"Title": 128, "Description": 2000, "Keywords": 1000, "RequesterAnnotation": 255}
LONGEST_PAGE = 4  # MaxResults is only an upper limit
FRAME = """<!doctype html><title>HIT</title>
<form method="post"><button>Accept</button></form>
<iframe name="hit" src="{{ url }}" width="1100" height="800"
  sandbox="allow-forms allow-scripts allow-same-origin allow-popups"></iframe>"""


def cents(amount):
    require(re.fullmatch(r"\d+(\.\d\d?)?", amount), "Not an amount in dollars")
    return int(Decimal(amount) * 100)


class MTurkStandIn(StandIn):
    def __init__(self):
        super().__init__()
        self.hits, self.assignments, self.bonuses = {}, {}, []
        self.tokens = {}
        self.list_lags = False  # ListHITs does not show a HIT yet
        # Another host name for the same server, so that a browser takes the HIT for a third party.
        self.site = self.url.replace("127.0.0.1", "localhost")
        self.app_url = None  # where the app really listens; its public address does not exist
        self.environment = {"MTURK_ENDPOINT": self.url, "MTURK_WORKER_SITE": self.site}
        self.app.post("/")(self.dispatch)
        self.app.route("/workers/<worker>", methods=["GET", "POST"])(self.frame)
        self.app.post("/mturk/externalSubmit")(self.external_submit)

    # The worker's side

    def open_places(self):
        return [
            row
            for row in self.assignments.values()
            if not row["WorkerId"] and self.hits[row["HITId"]]["Expiration"] > time.time()
        ]

    def free_places(self):
        return len(self.open_places())

    def accept(self, worker):
        """Take a place, and return the address that MTurk puts in the frame."""
        with self.lock:
            done = {row["HITId"] for row in self.assignments.values() if row["WorkerId"] == worker}
            row = next(row for row in self.open_places() if row["HITId"] not in done)
            row["WorkerId"] = worker
        query = {"assignmentId": row["AssignmentId"], "workerId": worker, "turkSubmitTo": self.site}
        return self.address(row["HITId"], query)

    def preview(self):
        return self.address(next(iter(self.hits)), {"assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE"})

    def address(self, hit, query):
        return f"{self.hits[hit]['url']}?{urlencode({**query, 'hitId': hit})}"

    def submission_of(self, worker):
        return [row for row in self.assignments.values() if row["WorkerId"] == worker][-1]

    def submit(self, worker):
        self.submission_of(worker).update(AssignmentStatus="Submitted", SubmitTime=time.time())

    def give_up(self, worker):
        """The next worker gets the same assignment id."""
        self.submission_of(worker)["WorkerId"] = None

    def approve(self, worker):
        self.ApproveAssignment(self.submission_of(worker)["AssignmentId"], OverrideRejection=True)

    def reject(self, worker):
        self.RejectAssignment(self.submission_of(worker)["AssignmentId"], "Rejected on the site")

    def pass_time(self):
        """What MTurk does by itself: it approves old submissions, and disposes of old HITs."""
        for id, row in self.assignments.items():
            if row.get("AssignmentStatus") == "Submitted":
                delay = self.hits[row["HITId"]].get("AutoApprovalDelayInSeconds", 30 * DAY)
                if time.time() > row["SubmitTime"] + delay:
                    self.ApproveAssignment(id)
        for hit in self.hits.values():
            if time.time() > hit["CreationTime"] + 120 * DAY:
                hit["HITStatus"] = "Disposed"

    def frame(self, worker):
        url = urlsplit(self.accept(worker) if request.method == "POST" else self.preview())
        return render_template_string(FRAME, url=f"{self.app_url}{url.path}?{url.query}")

    def external_submit(self):
        row = self.assignments.get(request.form.get("assignmentId"))
        if not (row and row["WorkerId"] and len(request.form) > 1) or "AssignmentStatus" in row:
            return "There was a problem submitting your results for this HIT.", 400
        self.submit(row["WorkerId"])
        return "<p>Your HIT was submitted.</p>"

    # The API

    def dispatch(self):
        operation = request.headers["X-Amz-Target"].rpartition(".")[2]

        def signed():
            scope = "/us-east-1/mturk-requester/aws4_request"
            require(scope in request.headers.get("Authorization", ""), "Not signed for MTurk")
            self.pass_time()
            return getattr(self, operation)(**json.loads(request.data)) or {}

        return self.carry_out(operation, signed)

    def error_reply(self, refusal):
        error = {"__type": refusal.code, "Message": str(refusal)}
        if refusal.detail:
            error["TurkErrorCode"] = f"AWS.MechanicalTurk.{refusal.detail}"
        return error, 500 if refusal.status == 500 else 400

    def use_token(self, token, result, detail=None):
        """A token is remembered for a day."""
        require(1 <= len(token) <= 64, "A token has 1 to 64 characters")
        earlier, until = self.tokens.get(token, (None, 0))
        require(until < time.time(), f'Already done, with ID "{earlier}".', detail=detail)
        self.tokens[token] = result, time.time() + DAY

    def GetAccountBalance(self):
        return {"AvailableBalance": "10000.00"}

    def CreateHIT(self, **hit):
        question = ElementTree.fromstring(hit["Question"])
        require(question.tag == f"{SCHEMA}ExternalQuestion", "Not an ExternalQuestion")
        require(question.findtext(f"{SCHEMA}FrameHeight", "").isdigit(), "No frame height")
        url = question.findtext(f"{SCHEMA}ExternalURL")
        require(url.startswith("https://"), "The URL must be HTTPS")
        require(hit["Title"] and hit["Description"], "A title and a description are needed")
        for name, longest in LONGEST.items():
            require(len(hit.get(name, "")) <= longest, f"{name} is too long")
        require(len(hit["Question"].encode()) <= 65_535, "The question is too long")
        require(0 <= hit.get("AutoApprovalDelayInSeconds", 0) <= 30 * DAY, "Bad approval delay")
        for duration in ("LifetimeInSeconds", "AssignmentDurationInSeconds"):
            require(30 <= hit[duration] <= 31_536_000, f"Bad {duration}")
        require(len(hit["QualificationRequirements"]) <= 10, "Too many qualifications")
        cents(hit["Reward"])
        id = secrets.token_hex(15).upper()
        self.use_token(hit["UniqueRequestToken"], id, "HitAlreadyExists")
        expiry = time.time() + hit["LifetimeInSeconds"]
        self.hits[id] = {**hit, "HITId": id, "Expiration": expiry, "url": url}
        self.hits[id] |= {"CreationTime": time.time(), "HITStatus": "Assignable"}
        self.add_places(id, hit["MaxAssignments"])
        return {"HIT": self.hits[id]}

    def add_places(self, id, count):
        for _ in range(count):
            place = secrets.token_hex(15).upper()
            self.assignments[place] = {"AssignmentId": place, "HITId": id, "WorkerId": None}

    def hit(self, id):
        is_kept = self.hits.get(id, {}).get("HITStatus", "Disposed") != "Disposed"
        require(is_kept, f"Hit {id} does not exist.", detail="HITDoesNotExist")
        return self.hits[id]

    def CreateAdditionalAssignmentsForHIT(self, HITId, NumberOfAdditionalAssignments):
        before = self.hit(HITId)["MaxAssignments"]
        after = before + NumberOfAdditionalAssignments
        require(not before < 10 <= after, "Too many", detail="InvalidMaximumAssignmentsIncrease")
        self.hits[HITId]["MaxAssignments"] = after
        self.add_places(HITId, NumberOfAdditionalAssignments)

    def DeleteHIT(self, HITId):
        rows = [row for row in self.assignments.values() if row["HITId"] == HITId]
        taken = [row.get("AssignmentStatus") for row in rows if row["WorkerId"]]
        is_over = len(taken) == len(rows) or self.hit(HITId)["Expiration"] < time.time()
        require(is_over and set(taken) <= {"Approved", "Rejected"}, "The HIT is not reviewable")
        self.hit(HITId)["HITStatus"] = "Disposed"

    def ListHITs(self, **paging):
        return page_of("HITs", [] if self.list_lags else list(self.hits.values()), **paging)

    def UpdateExpirationForHIT(self, HITId, ExpireAt):
        self.hit(HITId)["Expiration"] = ExpireAt

    def ListAssignmentsForHIT(self, HITId, **paging):
        self.hit(HITId)
        rows = self.assignments.values()
        submitted = [row for row in rows if row["HITId"] == HITId and "AssignmentStatus" in row]
        return page_of("Assignments", submitted, **paging)

    def GetAssignment(self, AssignmentId):
        row = self.assignments.get(AssignmentId, {})
        require("AssignmentStatus" in row, f"Assignment {AssignmentId} does not exist")
        self.hit(row["HITId"])
        return {"Assignment": row}

    def decide(self, id, status):
        row = self.GetAssignment(id)["Assignment"]
        require(row["AssignmentStatus"] == "Submitted", "The status must be Submitted")
        row["AssignmentStatus"] = status
        return row

    def ApproveAssignment(self, AssignmentId, OverrideRejection=False):
        row = self.GetAssignment(AssignmentId)["Assignment"]
        if OverrideRejection and row["AssignmentStatus"] == "Rejected":
            require(time.time() < row["SubmitTime"] + 30 * DAY, "It is too late to override")
            row["AssignmentStatus"] = "Submitted"
        row = self.decide(AssignmentId, "Approved")
        self.transfers.append((row["WorkerId"], "pay", cents(self.hits[row["HITId"]]["Reward"])))

    def RejectAssignment(self, AssignmentId, RequesterFeedback):
        require(RequesterFeedback, "Feedback is required")
        self.decide(AssignmentId, "Rejected")["message"] = RequesterFeedback

    def SendBonus(self, UniqueRequestToken, **bonus):
        row = self.GetAssignment(bonus["AssignmentId"])["Assignment"]
        require(row["WorkerId"] == bonus["WorkerId"], "Not this worker's assignment")
        require(bonus["Reason"] and time.time() < row["SubmitTime"] + 183 * DAY, "No bonus")
        amount = cents(bonus["BonusAmount"])
        self.use_token(UniqueRequestToken, secrets.token_hex(16))
        self.bonuses.append(bonus)
        self.transfers.append((bonus["WorkerId"], "bonus", amount))

    def ListBonusPayments(self, AssignmentId, **paging):
        self.GetAssignment(AssignmentId)
        rows = [bonus for bonus in self.bonuses if bonus["AssignmentId"] == AssignmentId]
        return page_of("BonusPayments", rows, **paging)


def page_of(name, rows, MaxResults=10, NextToken="0"):
    require(1 <= MaxResults <= 100, "MaxResults runs from 1 to 100")
    start = int(NextToken)
    page = rows[start : start + min(MaxResults, LONGEST_PAGE)]
    more = {"NextToken": str(start + len(page))} if page else {}  # the last page is an empty one
    return {name: page, "NumResults": len(page), **more}
