"""The built-in agents, a file for each. `trainer.settings` has their names."""
