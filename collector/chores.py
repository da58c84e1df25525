"""Periodic work. Every serving process runs it, so each chore is safe to run twice at once."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from flask import Flask

from collector.damage.leaving_out import leaving_out_damage
from collector.database import db
from collector.erasure.accounts import forget_unpaid
from collector.harvest import harvest_new
from collector.jobs.queue import dispatch
from collector.library import remove_deleted
from collector.models.campaigns import Aim, Campaign, CampaignState, Rule
from collector.models.sentences import Sentence
from collector.payments.outbox import run_outbox
from collector.quality.verdicts import weigh
from collector.tasks.places import time_out
from collector.tasks.planning import aim_again
from collector.tasks.set_aside import put_back_repaired

AIM_SECONDS = 120


class Chore(NamedTuple):
    run: Callable[[], object]
    seconds: float  # between two runs
    strict: bool = False  # it pays or deletes, so it may not pass over a damaged row

    def once(self) -> object:
        return self.run() if self.strict else leaving_out_damage(self.run)


def weigh_votes() -> None:
    for campaign in db.session.scalars(sa.select(Campaign).filter_by(rule=Rule.WEIGHTED)).all():
        weigh(campaign)
        db.session.commit()


def aim_campaigns() -> None:
    active = sa.exists().where(
        Sentence.campaign_id == Campaign.id, Sentence.written_at > time.time() - 2 * AIM_SECONDS
    )
    aimed = sa.select(Campaign).filter_by(aim=Aim.COVERAGE, state=CampaignState.OPEN).where(active)
    for campaign in db.session.scalars(aimed).all():
        aim_again(campaign, np.random.default_rng())
        db.session.commit()


CHORES = [
    Chore(run_outbox, 2, strict=True),
    Chore(dispatch, 2),
    Chore(time_out, 30),
    Chore(remove_deleted, 60, strict=True),
    Chore(put_back_repaired, 60),
    Chore(forget_unpaid, 600),
    Chore(weigh_votes, 20),
    Chore(harvest_new, 10),
    Chore(aim_campaigns, AIM_SECONDS),
]


def start_chores(app: Flask, chores: Sequence[Chore]) -> None:
    """A thread for each, so that a slow one holds up no other."""
    for chore in chores:
        threading.Thread(target=_repeat, args=(app, chore), daemon=True).start()


def _repeat(app: Flask, chore: Chore) -> None:
    while True:
        time.sleep(chore.seconds)
        with app.app_context():
            try:
                chore.once()
                db.session.commit()
            except Exception:  # its next run must still happen
                logging.getLogger(__name__).exception("%s failed", chore.run.__name__)
