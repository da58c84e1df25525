"""Where workers come from: one protocol in `base`, then a file each for links and the platforms."""
