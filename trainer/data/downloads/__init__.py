"""Fetching public data, one file for each service."""
