"""Belief trackers: from what the user has said to what the user wants."""
