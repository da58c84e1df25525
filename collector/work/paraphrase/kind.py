"""Writing a dialogue, one user turn at a time.

Each turn is written once. Whoever takes over a returned dialogue goes on where it stopped, so no
sentence is wasted or bought twice.
"""

import time
from statistics import fmean
from typing import Annotated

import numpy as np
import sqlalchemy as sa
from pydantic import Field
from typing_extensions import TypedDict

from collector.core.chores import Chore
from collector.core.damage.shapes import StoredPrompt
from collector.core.database import Json, db
from collector.core.errors import Refused
from collector.core.text import tidy, wording
from collector.models.campaigns import Campaign
from collector.models.sentences import Sentence
from collector.models.tasks import Lease, Task
from collector.models.workers import Submission, Worker
from collector.sentences.prompts import Prompt, schema_mix
from collector.sentences.voice import starter_speaker
from collector.sentences.writing import (
    add_sentence,
    read_writing,
    writing_flags,
)
from collector.tasks import leasing
from collector.work.base import WorkKind
from collector.work.paraphrase.checks import check_sentence
from collector.work.paraphrase.creating import NAME, briefing, create_collection
from collector.work.paraphrase.overview import overview
from collector.work.paraphrase.planning import AIM_SECONDS, aim_campaigns, offer_dialogues_again
from collector.work.paraphrase.settings import CollectionSettings
from collector.work.preview import draw_turn
from collector.work.scripted import Form, Role
from trainer.data.catalog import Catalog
from trainer.language.turns import Schema

_REPEAT = sa.select(Sentence.id).where(
    Sentence.worker_id == sa.bindparam("worker"),
    Sentence.wording == sa.bindparam("wording"),
    Sentence.campaign_id == sa.bindparam("campaign"),
)
_WRITTEN = sa.select(Sentence.step, Sentence.text).where(
    Sentence.task_id == sa.bindparam("task"), Sentence.worker_id == sa.bindparam("worker")
)


class _Dialogue(TypedDict):
    turns: Annotated[list[StoredPrompt], Field(min_length=1)]


class Writer(Role):
    called = "writer"
    skips = True  # when it has run out of wordings

    def practise(self, exercise: Json) -> Form:
        return self.write(Schema.model_validate(exercise["schema"]))

    def answer(self, lease: Lease, task: Task) -> Form:
        return self.practise(task.content["turns"][task.step])


class ParaphraseWork(WorkKind):
    name, settings, scripted = NAME, CollectionSettings, Writer
    shapes = {"task.content": _Dialogue}
    chores = [Chore(aim_campaigns, AIM_SECONDS)]
    task, unit = "Write {} in your own words, after a short practice", "short dialogue"
    counted_as = "dialogue"
    launches_with_validation = True
    activity, editor = "writing", "dashboard.campaigns.edit"
    edit_command = "campaign edit"
    tabs = {
        "Overview": "dashboard.campaigns.show",
        "Sentences": "dashboard.sentences.listing",
        "Variety": "dashboard.variety.show",
    }

    def show(self, submission: Submission, task: Task) -> Json:
        own = {"task": task.id, "worker": submission.worker_id}
        written = db.session.connection().execute(_WRITTEN, own).all() if task.step else []
        turns = task.content["turns"]
        return {
            "earlier": turns[: task.step],
            "written": {row.step: row.text for row in written},
            "prompt": turns[task.step],
            "part_done": task.step / len(turns),
        }

    def answer(self, submission: Submission, lease: Lease, task: Task, form: Json) -> bool:
        writing = read_writing(form)
        text = tidy(writing.text)
        prompt: Prompt = task.content["turns"][task.step]
        check_sentence(text, prompt)
        connection = db.session.connection()
        same = {
            "worker": submission.worker_id,
            "wording": wording(text),
            "campaign": task.campaign_id,
        }
        if connection.scalar(_REPEAT, same):
            raise Refused("You wrote exactly that before. Could you say it another way?")
        names = sum(len(cue["value"]) for cue in prompt["cues"])
        seconds = time.time() - lease.shown_at
        add_sentence(
            *(submission.campaign, submission.worker_id, prompt, text),
            task_id=task.id,
            step=task.step,
            submission_id=submission.id,
            seconds=seconds,
            keystrokes=writing.keystrokes,
            pasted=writing.pasted,
            flags=writing_flags(text, names, seconds, writing.keystrokes, writing.pasted),
        )
        task.step += 1
        submission.worked += 1 / len(task.content["turns"])
        return task.step == len(task.content["turns"])

    def stored_text(self, lease: Lease, step: int) -> str | None:
        own = sa.select(Sentence.text).filter_by(task_id=lease.task_id, worker_id=lease.worker_id)
        return db.session.scalar(own.filter_by(step=step))

    def practise(self, exercise: Json, form: Json) -> Json:
        text = tidy(read_writing(form).text)
        check_sentence(text, Prompt(schema=exercise["schema"], cues=exercise["cues"]))
        return {"text": text}

    def part_done(self, campaign: Campaign, worker_id: int) -> float:
        task = leasing.next_in_line(campaign.id, worker_id)
        return task.step / len(task.content["turns"]) if task else 0

    def sentences_to_come(self, campaign: Campaign) -> float:
        dialogues = leasing.tasks_wanted(campaign)
        sample = sa.select(Task.content).filter_by(campaign_id=campaign.id).limit(200)
        return dialogues and dialogues * fmean(len(c["turns"]) for c in db.session.scalars(sample))

    def create(self, choices: Json, replaced: Campaign | None = None) -> Campaign:
        return create_collection(CollectionSettings.model_validate(choices), replaced)

    def settings_of(self, campaign: Campaign) -> Json:
        tasks = sa.select(sa.func.count()).where(Task.campaign_id == campaign.id)
        chosen = campaign.settings or {  # an early one kept only what its rows show
            "dialogues": db.session.scalar(tasks),
            "aim": campaign.aim,
            "plain_acts": campaign.plain_acts,
            "dialogues_per_bundle": campaign.bundle_size,
        }
        return chosen | {"dataset": campaign.dataset.fingerprint}

    def overview(self, campaign: Campaign) -> str:
        return overview(campaign)

    def summary(self, campaign: Campaign) -> str:
        plain = ", plain acts" * campaign.plain_acts
        return f"Dialogues in a bundle: {campaign.bundle_size}. Schemas: {campaign.aim}{plain}."

    def draw_example(self, campaign: Campaign, facet: str | None, number: int) -> Json:
        return draw_turn(campaign, facet, number)

    def erase(self, worker: Worker) -> None:
        offer_dialogues_again(worker, NAME)

    def reword(self, campaign: Campaign, catalog: Catalog, rng: np.random.Generator) -> Json:
        return briefing(catalog, starter_speaker(catalog.ontology, rng), schema_mix(campaign), rng)
