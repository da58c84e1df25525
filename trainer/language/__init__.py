"""What users say: schemas, templates, value mentions and simulated corpora."""
