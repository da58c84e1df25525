"""SQLite's write-ahead log: checkpoints that cannot corrupt, and emptying it after an erasure.

Before 3.51.3, a checkpoint that starts while another connection's commit resets the log can lose
that commit (sqlite.org/wal.html#walresetbug). SQLite's automatic checkpoints take no write lock,
so they are off, and ours run while no commit can.
"""

import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

LOG_BYTES = 4_000_000  # as SQLite's own checkpoints would allow
PRAGMAS = f"PRAGMA wal_autocheckpoint=0; PRAGMA journal_size_limit={LOG_BYTES};"
TURN_SECONDS = 1  # how long a checkpoint waits for the write lock; a later commit tries again
EMPTYING_SECONDS = 30


@dataclass
class Checkpoints:
    database: Path
    tried_at: int = 0  # the log's size

    def when_due(self, *_: object) -> None:
        """The log's file grows past its limit only while it needs a checkpoint."""
        with suppress(FileNotFoundError, sqlite3.OperationalError):  # what was committed is safe
            size = self.database.with_name(f"{self.database.name}-wal").stat().st_size
            # A long read keeps the log from being reset, and trying at every commit would not help.
            if size <= LOG_BYTES:
                self.tried_at = 0
            elif abs(size - self.tried_at) > LOG_BYTES // 4:
                self.tried_at = size
                checkpoint(self.database)


def checkpoint(database: Path) -> bool:
    """Copy the log into the database. Says whether all of it could be, with no reader behind."""
    with _opened(database, TURN_SECONDS) as holder, _opened(database, TURN_SECONDS) as copier:
        holder.execute("BEGIN IMMEDIATE")  # a connection cannot checkpoint inside a transaction
        busy, frames, copied = copier.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
    return not busy and frames == copied


def remove_traces(database: Path, busy_seconds: float) -> bool:
    """Leave nothing of what was deleted in the file or its log. False if a reader prevents that."""
    with _opened(database, busy_seconds) as connection:
        connection.execute("VACUUM")  # a row that moved between pages leaves a copy behind
    deadline = time.monotonic() + EMPTYING_SECONDS
    while time.monotonic() < deadline:
        # Truncating keeps writers waiting until readers are done, so the long ones go first.
        with suppress(sqlite3.OperationalError), _opened(database, 5 * TURN_SECONDS) as connection:
            truncate = "PRAGMA wal_checkpoint(TRUNCATE)"
            if checkpoint(database) and not connection.execute(truncate).fetchone()[0]:
                return True
        time.sleep(0.1)
    return False


def _opened(database: Path, seconds: float) -> "closing[sqlite3.Connection]":
    connection = sqlite3.connect(database, timeout=seconds, isolation_level=None)
    connection.executescript(f"{PRAGMAS} PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;")
    return closing(connection)
