"""The command line, a file for each group of commands.

Commands import what they need when they run, so that `--help` loads neither pandas nor torch.
"""
