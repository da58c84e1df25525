"""The command line. `index` lists the commands."""
