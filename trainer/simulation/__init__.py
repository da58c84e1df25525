"""Simulated users, and the engine that lets them talk to an agent."""
