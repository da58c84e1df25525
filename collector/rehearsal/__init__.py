"""Scripted workers, who go through a campaign's real pages before any person does."""
