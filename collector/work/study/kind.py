"""A study as a kind of work."""

import numpy as np
from flask import redirect, url_for
from flask.typing import ResponseReturnValue

from collector.core.damage.shapes import StoredCard
from collector.core.database import Json, db, duplicate
from collector.core.errors import Refused
from collector.library import open_dataset
from collector.models.campaigns import Campaign
from collector.models.studies import Study
from collector.models.workers import Submission
from collector.work.base import WorkKind
from collector.work.preview import items_with
from collector.work.study import work
from collector.work.study.creating import NAME, create_study, early_settings
from collector.work.study.scripted import Chatter
from collector.work.study.settings import StudySettings
from collector.work.study.targets import draw_targets, shown_of
from collector.work.study.work import erase_dialogues
from trainer.data.dataset import Split


class _Target(StoredCard):
    user: str
    item: str
    history: list[StoredCard]


class StudyWork(WorkKind):
    name, settings, scripted = NAME, StudySettings, Chatter
    shapes = {"task.content": _Target}
    can_skip = False  # or a worker could choose their targets and agents
    task, unit = "Have {} with an assistant, and pick from what it recommends", "short chat"
    called, activity, section, editor = "study", "chats", "studies", "dashboard.studies.edit"
    edit_command = "study edit"
    tabs = {
        "Overview": "dashboard.studies.show",
        "Results": "dashboard.study_results.show",
        "Transcripts": "dashboard.transcripts.listing",
        "Misread": "dashboard.misread.listing",
        "Sentences": "dashboard.sentences.listing",
    }

    show, answer = staticmethod(work.show), staticmethod(work.answer)
    follow_up, is_stuck = staticmethod(work.unrated), staticmethod(work.is_stuck)
    stored_text, erase = staticmethod(work.stored_text), staticmethod(erase_dialogues)

    def outcome(self, submission: Submission) -> str:
        item, found = submission.campaign.briefing["item"], min(submission.found, submission.done)
        return f"You picked the right {item} in {found} of them." if submission.done else ""

    def bonus_rule(self, size: int) -> str:
        each = f"in {size} equal shares, one for each chat in which" if size > 1 else "if"
        return f"{each} you pick the right item"

    def bonus_shares(self, submission: Submission) -> int:
        return min(submission.found, submission.size)

    def create(self, choices: Json, replaced: Campaign | None = None) -> Campaign:
        return create_study(StudySettings.model_validate(choices), replaced).campaign

    def settings_of(self, campaign: Campaign) -> Json:
        study = db.session.get_one(Study, campaign.id)
        runs = [arm.run.fingerprint for arm in study.arms]
        return (campaign.settings or early_settings(study)) | {"runs": runs}

    def overview(self, campaign: Campaign) -> ResponseReturnValue:
        return redirect(url_for(self.tabs["Overview"], campaign_id=campaign.id))

    def draw_example(self, campaign: Campaign, facet: str | None, number: int) -> Json:
        """A training pair, so that a preview gives away no target of the study."""
        dataset, rng = open_dataset(campaign.dataset), np.random.default_rng(campaign.id)
        train, (items, _) = dataset.pairs[Split.TRAIN], items_with(dataset.catalog, facet)
        pairs = train[np.isin(train.items, items)]
        if not len(pairs):
            raise Refused("No rated item has a value for that facet, so no task shows one.")
        usual = StudySettings.model_fields["history"].default
        history = (campaign.settings or {}).get("history", usual)
        pair = pairs[rng.permutation(len(pairs))[[number % len(pairs)]]]
        return shown_of(next(draw_targets(dataset, pair, 1, history, rng)))

    def copy_tasks(self, real: Campaign, copy: Campaign, most: int) -> int:
        study, copied = db.session.get_one(Study, real.id), super().copy_tasks(real, copy, most)
        duplicate(study, id=copy.id, dialogues=copied)
        for arm in study.arms:
            duplicate(arm, study_id=copy.id)
        return copied
