"""A stored run: a trained agent with its own copy of the dataset and the templates."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from safetensors.torch import load_model

from trainer.agent import Agent
from trainer.core.run_record import RunRecord, read_record
from trainer.core.tensors import DatasetTensors, choose_device
from trainer.data.dataset import Split, load_dataset
from trainer.errors import InputError
from trainer.evaluation.dialogues import summarize, summarize_rounds
from trainer.language.templates import TemplateSet, read_templates
from trainer.policies.learning import make_policy
from trainer.rounds.agent import RoundsAgent
from trainer.rounds.registry import assemble
from trainer.rounds.users import YesNoPopulation
from trainer.settings import UserSettings
from trainer.simulation.engine import Conversant, simulate
from trainer.simulation.population import Population
from trainer.simulation.simulator import Simulator
from trainer.trackers.base import Tracker
from trainer.trackers.registry import TRACKERS
from trainer.workshop import WEIGHTS, load_recommender

DATASET, TEMPLATES = "dataset", "templates.json"
TRACKER, LIVE_TRACKER, RECOMMENDER, POLICY = "tracker", "live-tracker", "recommender", "policy"
DIALOGUES = 20_000


@dataclass(frozen=True)
class Run:
    folder: Path
    record: RunRecord
    data: DatasetTensors
    templates: TemplateSet

    @cached_property
    def agent(self) -> Agent:
        """The agent as it is measured: its tracker has not seen dev or test language."""
        return self._agent(self._tracker(TRACKER))

    @cached_property
    def live_agent(self) -> Agent:
        """The agent for people: its tracker knows every template and alias."""
        return self._agent(self.live_tracker)

    @cached_property
    def rounds_agent(self) -> RoundsAgent:
        """In place of those two, in a run that was trained for the yes-no user."""
        weights = (self.folder / part / WEIGHTS for part in (RECOMMENDER, POLICY))
        return assemble(self.record.recipe, self.data, *weights)

    @cached_property
    def live_tracker(self) -> Tracker:
        self.check_talks()
        return self._tracker(LIVE_TRACKER)

    def check_talks(self) -> None:
        if not (self.folder / LIVE_TRACKER).exists():
            raise InputError("this run cannot talk to people: its dataset's values are bare ids")

    @property
    def multi_round(self) -> bool:
        return self.record.settings.user.multi_round

    def _tracker(self, part: str) -> Tracker:
        kind = TRACKERS[self.record.recipe.tracker]
        return kind.load(self.folder / part, self.data.ontology, self.data.device)

    def _agent(self, tracker: Tracker) -> Agent:
        recipe, data = self.record.recipe, self.data
        recommender = load_recommender(recipe.recommender, self.folder / RECOMMENDER, data)
        policy = make_policy(recipe.policy, data)
        load_model(policy, self.folder / POLICY / WEIGHTS)
        return Agent(tracker, recommender, policy, recipe.hide_seen)

    def meeting(self, user: UserSettings, split: Split, seed: int) -> tuple[Conversant, Population]:
        """The measured agent, and simulated users for it."""
        if user.multi_round != self.multi_round:
            raise InputError(
                f"this run was trained for the {self.record.settings.user.name} user, whose "
                f"protocol is not the {user.name} user's; train one with --user {user.name}"
            )
        if user.multi_round:
            return self.rounds_agent, YesNoPopulation(self.data, user)
        tracker = self.agent.tracker
        return self.agent, Simulator(self.data, tracker, self.templates, split, user, seed)

    def evaluate(
        self,
        user: UserSettings | None = None,
        dialogues: int | None = None,
        split: Split = Split.TEST,
        seed: int = 0,
    ) -> dict[str, Any]:
        """Measure the agent against `user`, by default the one that it was trained for.

        By default in 20,000 dialogues or, with the yes-no user, in one for each pair. Runs on the
        same dataset and templates meet the same users for the same seed.
        """
        user = user or self.record.settings.user
        agent, users = self.meeting(user, split, seed)
        dialogues = dialogues or (len(users.targets(split)) if user.multi_round else DIALOGUES)
        outcomes = simulate(agent, users, split, dialogues, seed)
        about = {"agent": self.record.settings.agent, "user": user.name, "split": split.value}
        if user.multi_round:
            setting = {"drop_refused": self.record.recipe.drop_refused}
            return about | setting | summarize_rounds(outcomes, user.max_turns)
        return about | summarize(outcomes)


def load_run(folder: Path | str, device: str | None = "cpu") -> Run:
    """With `device` None, on a GPU if there is one."""
    folder = Path(folder)
    record = read_record(folder)
    data = DatasetTensors(load_dataset(folder / DATASET), choose_device(device))
    return Run(folder, record, data, read_templates(folder / TEMPLATES))
