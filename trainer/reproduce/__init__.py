"""Remakes published tables and figures, and sets our figures beside them."""
