"""What the stand-ins share: a loopback server, a log of calls, and faults on demand."""

import socket
import threading
from collections import defaultdict, deque

from flask import Flask, request
from werkzeug.serving import WSGIRequestHandler, make_server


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
    def __init__(self, message, status=400, code="RequestError"):
        super().__init__(message)
        self.status, self.code = status, code


class StandIn(Loopback):
    """A platform. `transfers` lists every (worker, "pay" or "bonus", cents) that it has paid.

    `fail(operation, fault, ...)` spoils that operation's next calls: "throttle" and "refuse" turn
    one down, "drop" hangs up before it is carried out, and "lose" hangs up afterwards.
    """

    def __init__(self):
        self.app = Flask(__name__)
        self.lock = threading.RLock()
        self.calls, self.transfers = [], []
        self.faults = defaultdict(deque)
        super().__init__(self.app)

    def fail(self, operation, *faults):
        self.faults[operation].extend(faults)

    def paid(self, worker):
        return [(kind, cents) for who, kind, cents in self.transfers if who == worker]

    def carry_out(self, operation, action):
        with self.lock:
            self.calls.append(operation)
            fault = self.faults[operation].popleft() if self.faults[operation] else None
            try:
                if fault == "throttle":
                    raise Refusal("Rate exceeded", 429, "ThrottlingException")
                if fault == "refuse":
                    raise Refusal("Insufficient funds")
                reply = "" if fault == "drop" else action()
            except Refusal as refusal:
                reply = self.error_reply(refusal)
        if fault in ("drop", "lose"):
            request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
        return reply


def require(condition, message, **details):
    if not condition:
        raise Refusal(message, **details)
