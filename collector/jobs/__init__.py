"""Training, measuring and rehearsing, each in a process that outlives the server."""
