"""Serves the app with gunicorn, and runs the chores in each of its processes."""

import gc
import socket
from collections.abc import Sequence

from flask import Flask
from gunicorn.app.base import BaseApplication

from collector.core.chores import Chore, start_chores
from collector.core.database import db
from trainer.errors import reading

THREADS = 8


def listen(host: str, port: int) -> tuple[socket.socket, str]:
    """A listening socket and its address. Port 0 takes any that is free."""
    with reading(f"{host}:{port}"):
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    # gunicorn sets this too late for those who connect during the start: their pages would stall.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


def serve(app: Flask, listener: socket.socket, processes: int, chores: Sequence[Chore]) -> None:
    if "sqlalchemy" in app.extensions:
        with app.app_context():
            db.engine.dispose()  # a connection must not cross a fork
    settings = {
        "bind": f"fd://{listener.detach()}",
        "workers": processes,
        "threads": THREADS,
        "graceful_timeout": 5,
        "loglevel": "warning",
        "control_socket_disable": True,
        "post_worker_init": lambda worker: start_chores(app, chores),
    }

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name in settings.keys() & self.cfg.settings.keys():  # older versions lack some
                self.cfg.set(name, settings[name])

        def load(self) -> Flask:
            return app

    gc.freeze()  # what is loaded by now stays, and the forked processes can share it
    gc.enable()
    Server().run()
