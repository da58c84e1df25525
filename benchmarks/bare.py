"""`python -m benchmarks.bare DATABASE TASKS` serves the least that a task server must do.

It claims with one UPDATE, and submits with an UPDATE and an INSERT. It runs under the collector's
gunicorn settings, on SQLite in WAL mode with synchronous=FULL.
"""

import sqlite3
import sys
import threading
from contextlib import closing

from flask import Flask, request

from collector.web import server

PROCESSES = 2  # as `serve` has


def bare_app(path: str, tasks: int) -> Flask:
    with closing(sqlite3.connect(path)) as setup, setup:
        setup.executescript(
            "PRAGMA journal_mode=WAL; CREATE TABLE task(id INTEGER PRIMARY KEY, state);"
            "CREATE INDEX open ON task(state); CREATE TABLE answer(task, text);"
        )
        setup.executemany("INSERT INTO task VALUES (?, 0)", zip(range(tasks)))
    app, local = Flask("bare"), threading.local()

    def connection() -> sqlite3.Connection:
        if not hasattr(local, "connection"):
            local.connection = sqlite3.connect(path, timeout=60)
            local.connection.execute("PRAGMA synchronous=FULL")
        return local.connection

    @app.get("/claim")
    def claim() -> str:
        first = "SELECT id FROM task WHERE state=0 LIMIT 1"
        with connection() as database:
            rows = database.execute(f"UPDATE task SET state=1 WHERE id=({first}) RETURNING id")
            return str(rows.fetchall()[0][0])

    @app.post("/submit")
    def submit() -> str:
        task, text = request.form["task"], request.form["text"]
        with connection() as database:
            database.execute("UPDATE task SET state=2 WHERE id=?", [task])
            database.execute("INSERT INTO answer VALUES (?, ?)", [task, text])
        return "stored"

    return app


if __name__ == "__main__":
    listener, address = server.listen("127.0.0.1", 0)
    app = bare_app(sys.argv[1], int(sys.argv[2]))
    print(address, flush=True)
    server.serve(app, listener, PROCESSES, [])
