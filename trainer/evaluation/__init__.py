"""Measures of recommenders and agents, with their uncertainty."""
