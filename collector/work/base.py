"""What a kind of work provides. Nothing outside its folder asks which kind a campaign has."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
import sqlalchemy as sa
from flask import Flask, render_template
from flask.typing import ResponseReturnValue

from collector.core.chores import Chore
from collector.core.database import Json, db, duplicate
from collector.core.errors import Refused
from collector.models.campaigns import Campaign
from collector.models.tasks import Lease, Task
from collector.models.workers import PlaceState, Submission, Worker
from collector.tasks import leasing
from collector.tasks.leasing import Held
from collector.work.scripted import Role
from collector.work.settings import CampaignSettings
from trainer.common.wording import counted
from trainer.data.catalog import Catalog

EARNS_BONUS = (PlaceState.COMPLETE, PlaceState.NO_WORK)


class WorkKind(ABC):
    """The defaults suit tasks that one worker does alone, with nothing to validate."""

    name: ClassVar[str]  # as campaigns store it; its page is `templates/work/NAME.html`
    shapes: ClassVar[Mapping[str, object]]  # of "task.content", and any other JSON that it stores
    scripted: ClassVar[type[Role]]  # who does it in a rehearsal
    chores: ClassVar[Sequence[Chore]] = ()

    def install(self, app: Flask) -> None:  # noqa: B027
        """Add any routes and template globals of its own."""

    # A worker's page.

    can_skip: ClassVar[bool] = True

    @abstractmethod
    def show(self, submission: Submission, task: Task) -> Json:
        """What the page needs to show the task's current step.

        Under "slow" it may name a function to call first, while no lock is held.
        """

    @abstractmethod
    def answer(self, submission: Submission, lease: Lease, task: Task, form: Json) -> bool:
        """Store the answer and add it to `submission.worked`. Says whether the task is done.

        Raises `Refused` before changing anything.
        """

    def lease_next(self, submission: Submission) -> Held | None:
        return leasing.lease_next(submission)

    def follow_up(self, submission: Submission) -> Held | None:
        """A task that is done, but has one more step to show."""
        return None

    def stored_text(self, lease: Lease, step: int) -> str | None:
        """What the worker typed at this step, if that was stored."""
        return None

    def practise(self, exercise: Json, form: Json) -> Json:
        """What the page needs to give feedback on an exercise of the briefing's "practice"."""
        raise Refused("This work has no practice round.")

    def is_stuck(self, submission: Submission) -> bool:
        """Whether they cannot go on through no fault of theirs, which earns the full pay."""
        return False

    def failed_checks(self, submission: Submission) -> bool:
        """Whether its own checks stopped the worker, and not a researcher."""
        return False

    def outcome(self, submission: Submission) -> str:
        """A sentence for the last page."""
        return ""

    # Terms and pay.

    task: ClassVar[str]  # what a worker is asked to do, with {} for so many of `unit`
    unit: ClassVar[str]
    when_waiting: ClassVar[str] = ""  # follows "If you stop early" in the terms
    when_offered: ClassVar[str] = ""  # follows "Places are offered as work comes up"
    why_no_open_link: ClassVar[str | None] = None
    launches_with_validation: ClassVar[bool] = False  # as all that it writes needs votes

    def in_words(self, size: int) -> str:
        amount = f"up to {counted(size, self.unit)}" if size > 1 else f"one {self.unit}"
        return self.task.format(amount)

    def bonus_rule(self, size: int) -> str:
        """Follows "A bonus is paid"."""
        return "if you finish all the tasks that you are given"

    def bonus_shares(self, submission: Submission) -> int:
        """What that rule has earned, out of `submission.size`."""
        return submission.size if submission.done and submission.state in EARNS_BONUS else 0

    def places_needed(self, campaign: Campaign) -> tuple[int, int | None]:
        """And how many more the work may come to need; None if there is no telling."""
        return math.ceil(leasing.tasks_wanted(campaign) / campaign.tasks_per_place), 0

    def is_on_its_way(self, campaign: Campaign) -> bool:
        """Whether more tasks are yet to come."""
        return False

    def part_done(self, campaign: Campaign, worker_id: int) -> float:
        """How much of the worker's next task others have done, and been paid for."""
        return 0

    def sentences_to_come(self, campaign: Campaign) -> float:
        """For its validation to count on."""
        return 0

    # The dashboard and the commands. Pages are named by their endpoints.

    settings: ClassVar[type[CampaignSettings]] = CampaignSettings
    called: ClassVar[str] = "collection"  # together with its validation
    counted_as: ClassVar[str] = ""  # its tasks on its card, if not as `unit`
    activity: ClassVar[str] = ""  # names it beside its validation
    section: ClassVar[str | None] = "campaigns"  # that lists it; None for a part of another
    editor: ClassVar[str | None] = None  # the form of its settings
    edit_command: ClassVar[str | None] = None
    tabs: ClassVar[Mapping[str, str]] = {"Overview": "dashboard.campaigns.show"}

    def create(self, choices: Json, replaced: Campaign | None = None) -> Campaign:
        """A draft with its tasks, from the fields of `settings`."""
        raise Refused(f"A {self.name} campaign is not created on its own.")

    def settings_of(self, campaign: Campaign) -> Json:
        """The choices that would create it again."""
        return campaign.settings or {}

    def overview(self, campaign: Campaign) -> ResponseReturnValue:
        return render_template("dashboard/overview.html", campaign=campaign)

    def summary(self, campaign: Campaign) -> str:
        return f"Tasks in a bundle: {campaign.bundle_size}."

    def example(self, campaign: Campaign) -> Json:
        """The `prompt` of a preview that anyone may see."""
        return (campaign.briefing["practice"] or [campaign.briefing["example"]])[0]

    def draw_example(self, campaign: Campaign, facet: str | None, number: int) -> Json:
        """The same for a researcher. Each number may give another, about `facet` if given."""
        return self.example(campaign)

    def copy_tasks(self, real: Campaign, copy: Campaign, most: int) -> int:
        """Give a rehearsal what it needs of the real campaign. Returns how many tasks it has."""
        own = sa.select(Task).filter_by(campaign_id=real.id).order_by(Task.id).limit(most)
        tasks = db.session.scalars(own).all()
        for task in tasks:
            duplicate(task, campaign_id=copy.id, open_slots=1, step=0)
        return len(tasks)

    # Erasure.

    @abstractmethod
    def erase(self, worker: Worker) -> None:
        """Delete what they entered. They are stopped by now, and their sentences go afterwards."""

    def reword(self, campaign: Campaign, catalog: Catalog, rng: np.random.Generator) -> Json:
        """Its briefing, made afresh if an earlier version took it from workers' words."""
        return campaign.briefing
