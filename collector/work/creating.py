"""Stores a new campaign with its tasks."""

import numpy as np
import sqlalchemy as sa

from collector import library
from collector.core.database import Json, db
from collector.models.campaigns import Campaign
from collector.models.library import StoredDataset
from collector.models.tasks import Task
from collector.work import deleting
from collector.work.settings import CampaignSettings

SHARED = {"name", "rehearsal", "lease_minutes", "contact", "consent"}  # by a campaign's parts


class Draft:
    """A campaign in the making.

    Nothing is written before `store`, since workers wait while a transaction writes.
    """

    def __init__(self, settings: CampaignSettings, dataset: StoredDataset) -> None:
        self.settings, self.catalog = settings, library.open_dataset(dataset).catalog
        self.rng = np.random.default_rng(settings.seed)
        self.shared = {"dataset": dataset} | settings.model_dump(include=SHARED)

    def store(self, campaign: Campaign, tasks: list[Json], replaced: Campaign | None) -> None:
        """`tasks` holds the columns of each, which one worker is to do."""
        campaign.settings = self.settings.model_dump(mode="json")
        if replaced:
            campaign.id = replaced.id
            deleting.clear_for_edit(replaced)
        db.session.add(campaign)
        db.session.flush()
        add_tasks(campaign, tasks, slots=1)


def add_tasks(campaign: Campaign, tasks: list[Json], slots: int) -> None:
    if rows := [task | {"campaign_id": campaign.id, "open_slots": slots} for task in tasks]:
        db.session.connection().execute(sa.insert(Task), rows)
