"""Agents that ask about facets, and then show one list."""
