"""The three protocols (a game, an agent and a talker), the batched loop and the cache of parts."""
