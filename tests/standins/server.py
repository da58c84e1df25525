"""What the stand-ins share: a loopback server, a log of calls, and faults on demand."""

import socket
import threading
import time
from collections import defaultdict, deque

from flask import Flask, request
from werkzeug.serving import WSGIRequestHandler, make_server

STALL_SECONDS = 0.1
REFUSALS = {
    "throttle": ("Rate exceeded", 429, "ThrottlingException"),
    "refuse": ("Insufficient funds",),
    **dict.fromkeys(("crash", "stall"), ("Internal error", 500, "ServiceFault")),
}


class QuietHandler(WSGIRequestHandler):
    def log(self, *args):
        pass


class Loopback:
    """Serves a WSGI app on a free loopback port for the length of a `with` block."""

    def __init__(self, app):
        self.server = make_server("127.0.0.1", 0, app, True, request_handler=QuietHandler)
        self.url = f"http://127.0.0.1:{self.server.port}"

    def __enter__(self):
        self.thread = threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True)
        self.thread.start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.thread.join()


class Refusal(Exception):
    def __init__(self, message, status=400, code="RequestError", detail=None):
        super().__init__(message)
        self.status, self.code, self.detail = status, code, detail


class StandIn(Loopback):
    """A platform. `transfers` lists every (worker, "pay" or "bonus", cents) that it has paid.

    `fail(operation, fault, ...)` spoils that operation's next calls: "throttle" and "refuse" turn
    one down, "drop" hangs up before it is carried out and "lose" afterwards, "crash" answers 500
    before and "crash-after" afterwards, "garble" answers nonsense, and "stall" is a slow crash.
    `broken[operation, id] = fault` spoils every call that names this id, for ever.
    """

    def __init__(self):
        self.app = Flask(__name__)
        self.lock = threading.RLock()
        self.calls, self.transfers = [], []
        self.faults = defaultdict(deque)
        self.broken = {}
        super().__init__(self.app)

    def fail(self, operation, *faults):
        self.faults[operation].extend(faults)

    def paid(self, worker):
        return [(kind, cents) for who, kind, cents in self.transfers if who == worker]

    def fault_of(self, operation):
        asked = request.full_path + request.get_data(as_text=True)
        for (name, id), fault in self.broken.items():
            if name == operation and id in asked:
                return fault
        return self.faults[operation].popleft() if self.faults[operation] else None

    def carry_out(self, operation, action):
        with self.lock:
            self.calls.append(operation)
            fault = self.fault_of(operation)
            try:
                if fault in REFUSALS:
                    raise Refusal(*REFUSALS[fault])
                reply = {} if fault in ("drop", "garble") else action()
                if fault == "crash-after":
                    raise Refusal(*REFUSALS["crash"])
            except Refusal as refusal:
                reply = self.error_reply(refusal)
        if fault == "stall":
            time.sleep(STALL_SECONDS)
        if fault in ("drop", "lose"):
            request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
        return reply


def require(condition, message, **details):
    if not condition:
        raise Refusal(message, **details)
