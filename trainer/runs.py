"""A stored run: a trained agent with its own copy of the dataset and the templates."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from safetensors.torch import load_model

from trainer.agent import Agent
from trainer.data.dataset import Split, load_dataset
from trainer.evaluation.dialogues import summarize
from trainer.language.templates import TemplateSet, read_templates
from trainer.policies.learning import make_policy
from trainer.run_record import RunRecord, read_record
from trainer.settings import UserSettings
from trainer.simulation.engine import simulate
from trainer.simulation.simulator import Simulator
from trainer.tensors import DatasetTensors, choose_device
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
        return self._agent(TRACKER)

    @cached_property
    def live_agent(self) -> Agent:
        """The agent for people: its tracker knows every template and alias."""
        return self._agent(LIVE_TRACKER)

    def _agent(self, tracker_folder: str) -> Agent:
        recipe, data = self.record.recipe, self.data
        tracker = TRACKERS[recipe.tracker].load(
            self.folder / tracker_folder, data.ontology, data.device
        )
        recommender = load_recommender(recipe.recommender, self.folder / RECOMMENDER, data)
        policy = make_policy(recipe.policy, data)
        load_model(policy, self.folder / POLICY / WEIGHTS)
        return Agent(tracker, recommender, policy, recipe.hide_seen)

    def evaluate(
        self,
        user: UserSettings | None = None,
        dialogues: int = DIALOGUES,
        split: Split = Split.TEST,
        seed: int = 0,
    ) -> dict[str, Any]:
        """Measure the agent against `user`, by default the one that it was trained for.

        Runs on the same dataset and templates meet the same users for the same seed.
        """
        user = user or self.record.settings.user
        simulator = Simulator(self.data, self.agent.tracker, self.templates, split, user, seed)
        outcomes = simulate(self.agent, simulator, split, dialogues, seed)
        about = {"agent": self.record.settings.agent, "user": user.name, "split": split.value}
        return about | summarize(outcomes)


def load_run(folder: Path | str, device: str | None = "cpu") -> Run:
    """With `device` None, on a GPU if there is one."""
    folder = Path(folder)
    record = read_record(folder)
    data = DatasetTensors(load_dataset(folder / DATASET), choose_device(device))
    return Run(folder, record, data, read_templates(folder / TEMPLATES))
