"""The default tracker: it scores the mentions that the finder proposes, in their context."""

from trainer.trackers.matcher.tracker import MatcherTracker

__all__ = ["MatcherTracker"]
