"""A rehearsal's job: scripted workers one after another, and then their validators."""

import secrets

import numpy as np

from collector.core.database import Json, db
from collector.jobs.staging import WORKERS
from collector.jobs.visiting import visit
from collector.library import open_dataset
from collector.models.campaigns import Campaign, Rule
from collector.models.jobs import Job
from collector.payments.statements import bring_up_to_date
from collector.sentences.harvest import harvest_new
from collector.sentences.verdicts import weigh
from collector.sentences.voice import Voice
from collector.tasks.leasing import tasks_wanted
from collector.tasks.places import has_spare_work
from collector.work.registry import kind_of
from trainer.common.progress import Progress


def rehearse(job: Job, progress: Progress) -> Json:
    campaign, rng = job.campaign, np.random.default_rng()
    assert campaign
    voice = Voice(open_dataset(campaign.dataset).catalog.ontology, rng)
    visits = 0

    def send_into(part: Campaign) -> None:
        nonlocal visits
        role = kind_of(part).scripted(voice, rng)
        visit(part, f"{role.called} {secrets.token_hex(3)}", role)
        visits += 1

    stage = campaign.kind.capitalize()
    while visits < WORKERS and _has_work(campaign):
        progress(stage, visits / WORKERS, None)
        send_into(campaign)
    progress(stage, 1, None)
    if validation := campaign.validation:
        votes = max(1, tasks_wanted(validation))
        while _has_work(validation):
            progress("Validation", max(0, 1 - tasks_wanted(validation) / votes), None)
            send_into(validation)
        progress("Validation", 1, None)

    harvest_new()
    for launch in filter(None, (part.launch for part in campaign.parts)):
        bring_up_to_date(launch)
    return {"message": f"Scripted workers who went from their link to the last page: {visits}."}


def _has_work(campaign: Campaign) -> bool:
    if campaign.rule is Rule.WEIGHTED:
        weigh(campaign)  # which may ask for further votes
    db.session.commit()
    return has_spare_work(campaign)
