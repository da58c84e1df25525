"""Turns accepted sentences into templates and aliases. Needs neither Flask nor torch.

Import from the modules: `command` is loaded for `--help`, which must not wait for the others.
"""
