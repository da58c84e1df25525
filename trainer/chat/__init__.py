"""A free conversation between a person and a trained agent."""
