"""The tables, a file for each area. Importing the package registers them all."""

from collector.models import (
    accounts,
    campaigns,
    chats,
    invites,
    jobs,
    library,
    payments,
    receipts,
    sentences,
    studies,
    tasks,
    workers,
)

__all__ = [
    "accounts",
    "campaigns",
    "chats",
    "invites",
    "jobs",
    "library",
    "payments",
    "receipts",
    "sentences",
    "studies",
    "tasks",
    "workers",
]
