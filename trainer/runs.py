"""A stored run: a trained agent with its own copy of the dataset and the templates."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from trainer.core.agent import Agent, agent_for
from trainer.core.code import own_modules
from trainer.core.game import Game
from trainer.core.loop import simulate
from trainer.core.parts import LIVE_TRACKER, TRACKER, Inputs, Parts
from trainer.core.run_record import DATASET, TEMPLATES, RunRecord, read_record
from trainer.core.tensors import DatasetTensors, choose_device
from trainer.data.dataset import Split, load_dataset
from trainer.errors import InputError
from trainer.language.templates import read_templates
from trainer.settings import UserSettings

DIALOGUES = 20_000
ALLOW_EDITS = "FACETALK_ALLOW_EDITED_CODE"
AgentT = TypeVar("AgentT", bound=Agent)


class Run(Inputs):
    def __init__(self, folder: Path, record: RunRecord, data: DatasetTensors) -> None:
        super().__init__(data, read_templates(folder / TEMPLATES))
        self.folder, self.record = folder, record
        self._parts: Parts = {name: folder / name for name in record.seconds}

    @cached_property
    def agent_class(self) -> type[Agent]:
        kind = agent_for(self.record.settings)
        now = {} if os.environ.get(ALLOW_EDITS) else own_modules(kind)
        if edited := [
            name for name, then in self.record.own_modules.items() if now.get(name, then) != then
        ]:
            raise InputError(
                f"{self.folder}: {edited[0]} has been edited since this run was trained. Restore "
                f"it or train again; if the edit does not change the agent, set {ALLOW_EDITS}=1"
            )
        return kind

    @cached_property
    def agent(self) -> Agent:
        """The agent as it is measured: its tracker has not seen dev or test language."""
        return self._load(self.agent_class, self._parts)

    def live_agent(self, kind: type[AgentT]) -> AgentT:
        """The agent for people, whose tracker knows every template and alias."""
        self.check_talks()
        own = self.agent_class
        if not issubclass(own, kind):
            raise InputError(f"{self.folder}: this needs a {kind.__name__}, which its agent is not")
        parts = self._parts | {TRACKER: self._parts[LIVE_TRACKER]}
        return self.once(LIVE_TRACKER, lambda: self._load(own, parts))

    def check_talks(self) -> None:
        if LIVE_TRACKER not in self._parts:
            raise InputError("this run cannot talk to people: its dataset's values are bare ids")

    def _load(self, kind: type[AgentT], parts: Parts) -> AgentT:
        config = kind.configure(self.record.settings.but(config=self.record.config))
        return kind.load(self, config, parts)

    def open_game(self, user: UserSettings, split: Split, seed: int) -> Game:
        """Simulated users for the measured agent."""
        if user.game is not self.agent_class.game:
            raise InputError(
                f"this run was trained for the {self.record.settings.user.name} user, whose "
                f"protocol is not the {user.name} user's; train one with --user {user.name}"
            )
        return self.agent.open_game(self, user, split, seed)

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
        game = self.open_game(user, split, seed)
        dialogues = dialogues or game.usual_dialogues(split) or DIALOGUES
        outcomes = simulate(self.agent, game, split, dialogues, seed)
        about = {"agent": self.record.settings.agent, "user": user.name, "split": split.value}
        return about | self.agent.reported | game.summarize(outcomes)


def load_run(folder: Path | str, device: str | None = "cpu") -> Run:
    """With `device` None, on a GPU if there is one."""
    folder = Path(folder)
    record = read_record(folder)
    data = DatasetTensors(load_dataset(folder / DATASET), choose_device(device))
    return Run(folder, record, data)
