"""Catalogs, their facets, and the ratings of their items."""
