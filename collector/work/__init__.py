"""The kinds of work, a folder each, behind the protocol in `base.py`."""
