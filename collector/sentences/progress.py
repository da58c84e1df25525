"""How far a collection is, and how varied its language."""

from dataclasses import dataclass

import sqlalchemy as sa

from collector.core.database import db
from collector.models.campaigns import Campaign
from collector.models.sentences import ACCEPTED, Sentence, Status
from collector.models.tasks import Lease, Task
from collector.models.workers import Submission, Worker
from collector.tasks.leasing import IS_HELD, tasks_wanted
from collector.tasks.set_aside import IS_SET_ASIDE
from trainer.evaluation.variety import Variety, variety

_WRITTEN = sa.select(sa.func.count()).where(Sentence.task_id == Task.id).correlate(Task)
LACKS_TURNS = Task.step > _WRITTEN.scalar_subquery()


@dataclass(frozen=True)
class Funnel:
    dialogues: int
    dialogues_written: int
    written: int  # this and the rest count sentences
    validated: int
    accepted: int
    templates: int
    doubtful: int


def funnel(campaign: Campaign) -> Funnel:
    by_status = sa.select(Sentence.status, sa.func.count()).filter_by(campaign_id=campaign.id)
    count = dict.fromkeys(Status, 0)
    for status, sentences in db.session.execute(by_status.group_by(Sentence.status)):
        count[status] = sentences
    tasks = sa.select(sa.func.count(), sa.func.count().filter(IS_SET_ASIDE))
    dialogues, set_aside = db.session.execute(tasks.where(Task.campaign_id == campaign.id)).one()
    dialogues -= _erased_dialogues(campaign)
    return Funnel(
        dialogues=dialogues,
        dialogues_written=dialogues - set_aside - tasks_wanted(campaign),
        written=sum(count.values()),
        validated=sum(count.values()) - count[Status.PENDING],
        accepted=sum(count[status] for status in ACCEPTED),
        templates=count[Status.TEMPLATE],
        doubtful=count[Status.DOUBTFUL],
    )


def _erased_dialogues(campaign: Campaign) -> int:
    """Finished, but with a turn that was erased. A copy has taken the place of each."""
    erased = sa.select(Submission.id).join(Worker).where(Worker.erased_at.is_not(None))
    if not db.session.scalar(erased.where(Submission.campaign_id == campaign.id).limit(1)):
        return 0
    held = sa.exists().where(Lease.task_id == Task.id, IS_HELD)
    lost = Task.campaign_id == campaign.id, Task.open_slots == 0, LACKS_TURNS, ~held
    return db.session.scalars(sa.select(sa.func.count(Task.id)).where(*lost)).one()


def variety_of(campaign: Campaign, latest: int | None = None) -> Variety:
    """Of its accepted sentences: all of them, or only the `latest`."""
    own = sa.select(Sentence).filter_by(campaign_id=campaign.id).order_by(Sentence.id.desc())
    accepted = db.session.scalars(own.where(Sentence.status.in_(ACCEPTED)).limit(latest)).all()
    return variety(sentence.turn for sentence in reversed(accepted))
