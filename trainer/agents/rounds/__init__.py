"""Agents that ask yes/no questions, and show list after list."""
