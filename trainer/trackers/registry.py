"""The trackers by name."""

from trainer.trackers.base import Tracker
from trainer.trackers.lstm import LstmTracker

TRACKERS: dict[str, type[Tracker]] = {"lstm": LstmTracker}
