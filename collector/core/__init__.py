"""What every part stands on: the database, the home folder, errors and the handling of text."""
