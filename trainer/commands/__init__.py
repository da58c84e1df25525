"""The command line. `trainer.__main__` lists the commands, and each is imported when called."""
