"""The trackers by name."""

from trainer.trackers.base import Tracker
from trainer.trackers.lstm import LstmTracker
from trainer.trackers.matcher.tracker import MatcherTracker

TRACKERS: dict[str, type[Tracker]] = {"matcher": MatcherTracker, "lstm": LstmTracker}
