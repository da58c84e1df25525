"""The chores that a server runs."""

import time

import numpy as np
import sqlalchemy as sa

from collector.core.chores import Chore
from collector.core.database import db
from collector.jobs.queue import dispatch
from collector.library import remove_deleted
from collector.models.campaigns import Aim, Campaign, CampaignState
from collector.models.sentences import Sentence
from collector.payments.outbox import run_outbox
from collector.people.erasure.accounts import forget_unpaid
from collector.sentences.harvest import harvest_new
from collector.sentences.verdicts import weigh_votes
from collector.tasks.places import time_out
from collector.tasks.set_aside import put_back_repaired
from collector.work.paraphrase.planning import aim_again

AIM_SECONDS = 120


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
