"""Sets the demo up. Each step is kept, so a second start does none of them again."""

import shutil
import subprocess
import sys

import sqlalchemy as sa

from collector import accounts, library
from collector.core.database import db
from collector.core.errors import Refused
from collector.core.home import current_home
from collector.dashboard.login import entrance_path
from collector.demo import scripted
from collector.models.accounts import Account
from collector.models.campaigns import Campaign
from collector.models.library import StoredDataset, StoredRun
from collector.models.workers import Worker
from collector.payments import launching
from collector.payments.plan import Plan
from collector.sentences.harvest import harvest_new
from collector.work import campaigns
from collector.work.paraphrase.creating import create_collection
from collector.work.paraphrase.settings import CollectionSettings


def prepare_demo() -> str:
    """Returns the path that logs its visitor in."""
    first = db.session.scalar(sa.select(Campaign).order_by(Campaign.id).limit(1))
    real_work = sa.select(Worker).filter_by(rehearsal=False)
    if (first and not first.rehearsal) or db.session.scalar(real_work.limit(1)):
        raise Refused(
            f"{current_home().folder}: holds real campaigns; give the demo its own --home"
        )
    if not library.newest_first(StoredDataset):
        library.add_sample_dataset()
        db.session.commit()
    dataset = library.newest_first(StoredDataset)[-1]  # a visitor may have renamed it
    if not library.newest_first(StoredRun):
        _train(dataset)
    if not campaigns.collections():
        _open_collection(dataset)
    accounts.create_first_account()
    db.session.commit()
    return entrance_path(db.session.scalars(sa.select(Account).order_by(Account.id).limit(1)).one())


def _train(dataset: StoredDataset) -> None:
    """In a process of its own: the server forks, and torch's threads do not survive that."""
    home = current_home()
    source, out = home.datasets / dataset.fingerprint, home.folder / "training"
    command = [sys.executable, "-m", "trainer", "train", str(source), "--quick", "--out", str(out)]
    if subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode:
        raise Refused("Training failed. Start the demo again to resume it.")
    library.add_run(out, "Sample restaurant agent")
    db.session.commit()
    shutil.rmtree(out)


def _open_collection(dataset: StoredDataset) -> None:
    settings = CollectionSettings(
        name="Restaurant requests",
        dataset=dataset.fingerprint,
        contact="Nobody: this is a demo, and its data stays on your machine",
        rehearsal=True,
        dialogues=200,
        dialogues_per_bundle=1,
        votes_per_bundle=8,
        gold_per_bundle=1,
    )
    campaign = create_collection(settings)
    for part in campaign.parts:
        launching.confirm(part, launching.estimate(part, Plan()), "demo")
    scripted.head_start(campaign)
    db.session.commit()
    harvest_new()
