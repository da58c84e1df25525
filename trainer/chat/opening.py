"""A run's talker."""

from pkgutil import resolve_name

from trainer.chat.free_chat import FreeChat
from trainer.core.talker import Talker
from trainer.runs import Run
from trainer.settings import UserSettings


def open_chat(run: Run) -> FreeChat:
    """For a person who asks for whatever they like."""
    return resolve_name(run.agent_class.chat)(run)


def open_interview(run: Run, rules: UserSettings, explore: bool = False) -> Talker:
    """For a person in a simulated user's place, who is held to the rules of the agent's game."""
    return resolve_name(run.agent_class.interview)(run, rules, explore)
