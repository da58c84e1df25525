"""The whole loop for one person: a sample catalog, a trained agent and scripted company."""
