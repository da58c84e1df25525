"""One reader for each source of catalogs."""
