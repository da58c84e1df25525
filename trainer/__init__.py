"""Datasets, simulated dialogues and the agents trained on them."""
