"""Policies: which facet to ask about, and when to recommend."""
