"""The chores that a server runs."""

from collector.core.chores import Chore
from collector.jobs.queue import dispatch
from collector.library import remove_deleted
from collector.payments.outbox import run_outbox
from collector.sentences.harvest import harvest_new
from collector.tasks.places import time_out
from collector.tasks.set_aside import put_back_repaired
from collector.work.kinds import BUILT_IN
from collector.workers.erasure import forget_unpaid

CHORES = [
    Chore(run_outbox, 2, strict=True),
    Chore(dispatch, 2),
    Chore(time_out, 30),
    Chore(remove_deleted, 60, strict=True),
    Chore(put_back_repaired, 60),
    Chore(forget_unpaid, 600),
    Chore(harvest_new, 10),
    *(chore for kind in BUILT_IN for chore in kind.chores),
]
