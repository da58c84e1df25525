"""The online user study of sections 4.4.2 and 5.4.3: people compare agents, blind."""
