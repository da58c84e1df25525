"""Recommenders: from a user and a belief to a score for every item."""
