"""Voting on sentences that others wrote, with gold questions that screen the voters."""
