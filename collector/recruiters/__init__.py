"""Where workers come from: the protocol in `base`, and a file or a folder for each recruiter."""
