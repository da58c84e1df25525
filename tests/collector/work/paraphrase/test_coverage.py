import numpy as np
import sqlalchemy as sa

from benchmarks.aiming import work_needed
from collector.core.database import db
from collector.models.campaigns import Aim, Campaign
from collector.models.sentences import Sentence, Status
from collector.models.tasks import Task
from collector.work.paraphrase.planning import aim_again
from tests.collector.people import rows
from trainer.language.schemas import PLAIN
from trainer.language.turns import Act, Schema


def schemas(app, campaign):
    tasks = rows(app, Task, campaign_id=campaign.id)
    return [Schema(**turn["schema"]) for task in tasks for turn in task.content["turns"]]


def test_aiming_covers_every_facet_and_act_with_half_the_tasks(sample_dataset):
    aimed, uniform = (work_needed(sample_dataset, aim, PLAIN, 0.8, seed=0)[0] for aim in Aim)
    assert aimed <= uniform / 2


def test_all_acts_are_collected_unless_the_plain_ones_are_chosen(app, collect):
    def acts(**settings):
        return {
            act for s in schemas(app, collect(dialogues=20, **settings)) for act in s.acts.values()
        }

    assert acts() == set(Act) - {Act.THANKS}
    assert acts(plain_acts=True) == {Act.INFORM, Act.DONTKNOW}


def test_waiting_dialogues_turn_to_what_was_rejected(app, collect, arrive):
    campaign = collect(dialogues=14, dialogues_per_bundle=14, plain_acts=True)
    ann = arrive(campaign, "ann")
    for _ in range(10):
        ann.write_dialogue()
    held = rows(app, Task)[10].content
    about_city = [s.id for s in rows(app, Sentence) if "city" in s.schema.get("dontknow", [])]
    with app.app_context():
        rejected = sa.update(Sentence).where(Sentence.id.in_(about_city))
        db.session.execute(rejected.values(status=Status.REJECTED))
        aim_again(db.session.get(Campaign, campaign.id), np.random.default_rng(0))
        db.session.commit()
    leased, *waiting = rows(app, Task, campaign_id=campaign.id)[10:]
    assert leased.content == held
    for task in waiting:
        assert any("city" in turn["schema"].get("dontknow", []) for turn in task.content["turns"])
