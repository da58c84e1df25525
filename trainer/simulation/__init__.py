"""The facet game and its simulated users."""
